package sparksubmit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

const propertySpace = " \t\f"

var (
	valueEscaper = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\f", `\f`,
		"=", `\=`, ":", `\:`, "#", `\#`, "!", `\!`)
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// FormatProperties writes a Java properties file in UTF-8, sorted by key. No key or value can start another line.
func FormatProperties(properties map[string]string) string {
	var file strings.Builder
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		value := valueEscaper.Replace(properties[key])
		if strings.HasPrefix(value, " ") {
			value = `\` + value
		}
		file.WriteString(strings.ReplaceAll(valueEscaper.Replace(key), " ", `\ `) + "=" + value + "\n")
	}
	return file.String()
}

// ParseProperties reads a file as java.util.Properties does.
func ParseProperties(file string) (map[string]string, error) {
	properties := map[string]string{}
	var joined strings.Builder
	// The extra line ends an entry that the last line continues.
	for number, line := range strings.Split(lineEnds.Replace(file)+"\n", "\n") {
		line = strings.TrimLeft(line, propertySpace)
		if joined.Len() == 0 && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			joined.WriteString(line[:len(line)-1])
			continue
		}
		joined.WriteString(line)
		rawKey, rawValue := splitProperty(joined.String())
		joined.Reset()
		key, keyErr := unescapeProperty(rawKey)
		value, valueErr := unescapeProperty(rawValue)
		if err := errors.Join(keyErr, valueErr); err != nil {
			return nil, fmt.Errorf("line %d: %w", number+1, err)
		}
		properties[key] = value
	}
	return properties, nil
}

func splitProperty(line string) (key, value string) {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '=', ':', ' ', '\t', '\f':
			value = strings.TrimLeft(line[i:], propertySpace)
			if value != "" && (value[0] == '=' || value[0] == ':') {
				value = strings.TrimLeft(value[1:], propertySpace)
			}
			return line[:i], value
		}
	}
	return line, ""
}

// unescapeProperty works in UTF-16, because two \u escapes may make one character.
func unescapeProperty(text string) (string, error) {
	if !strings.Contains(text, `\`) {
		return text, nil
	}
	in := utf16.Encode([]rune(text))
	out := make([]uint16, 0, len(in))
	for i := 0; i < len(in); i++ {
		unit := in[i]
		if unit == '\\' && i+1 < len(in) {
			i++
			unit = in[i]
			if control := strings.IndexRune("tnrf", rune(unit)); control >= 0 {
				unit = uint16("\t\n\r\f"[control])
			} else if unit == 'u' {
				digits := in[i+1 : min(i+5, len(in))]
				code, err := strconv.ParseUint(string(utf16.Decode(digits)), 16, 16)
				if err != nil || len(digits) < 4 {
					return "", errors.New(`\u must have four hex digits: write a backslash as \\`)
				}
				unit, i = uint16(code), i+4
			}
		}
		out = append(out, unit)
	}
	return string(utf16.Decode(out)), nil
}
