package podreview

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/bits"
)

// Most of a review is skipped, and that is most of the cost of placing a pod. These functions validate it as strictly as
// encoding/json does, but much faster. Each takes the offset at which a value starts, and returns the offset after it, or
// invalid.

const (
	invalid = -1
	// maxDepth is encoding/json's.
	maxDepth = 10000
)

// peek returns the next byte that is not white space, and its offset. Past the end it is 0.
func peek(data []byte, at int) (byte, int) {
	for ; uint(at) < uint(len(data)); at++ {
		if c := data[at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c, at
		}
	}
	return 0, at
}

func skipValue(data []byte, at, depth int) int {
	switch c, at := peek(data, at); c {
	case '"':
		return skipString(data, at)
	case '{':
		return skipMembers(data, at, depth+1, '}')
	case '[':
		return skipMembers(data, at, depth+1, ']')
	case 't':
		return skipWord(data, at, "true")
	case 'f':
		return skipWord(data, at, "false")
	case 'n':
		return skipWord(data, at, "null")
	case 0:
		return invalid
	default:
		return skipNumber(data, at)
	}
}

// skipMembers skips an object or an array.
func skipMembers(data []byte, at, depth int, closer byte) int {
	if depth > maxDepth {
		return invalid
	}
	c, at := peek(data, at+1)
	if c == closer {
		return at + 1
	}
	for {
		if closer == '}' {
			if c, at = peek(data, at); c != '"' {
				return invalid
			}
			if c, at = peek(data, skipString(data, at)); c != ':' {
				return invalid
			}
			at++
		}
		switch c, at = peek(data, skipValue(data, at, depth)); c {
		case ',':
			at++
		case closer:
			return at + 1
		default:
			return invalid
		}
	}
}

func skipString(data []byte, at int) int {
	for at++; at != invalid; at = skipEscape(data, at) {
		if at = skipPlain(data, at); at == len(data) {
			break
		}
		if data[at] == '"' {
			return at + 1
		}
	}
	return invalid
}

// skipPlain stops at the first quote, backslash or control character. It looks at eight bytes at a time.
func skipPlain(data []byte, at int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		// Subtracting from a byte sets its high bit if the byte was the smaller. The borrow can mark
		// later bytes too, but only the first mark is used.
		if marks := (((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones) | (word - ' '*ones)) &^ word & highBits; marks != 0 {
			return at + bits.TrailingZeros64(marks)/8
		}
	}
	for at < len(data) && data[at] >= ' ' && data[at] != '"' && data[at] != '\\' {
		at++
	}
	return at
}

func skipEscape(data []byte, at int) int {
	escape := data[at:]
	switch {
	case len(escape) < 2 || escape[0] != '\\':
		return invalid
	case bytes.IndexByte([]byte(`"\/bfnrt`), escape[1]) >= 0:
		return at + 2
	case escape[1] == 'u' && len(escape) >= 6 && len(bytes.TrimLeft(escape[2:6], "0123456789abcdefABCDEF")) == 0:
		return at + 6
	}
	return invalid
}

func skipWord(data []byte, at int, word string) int {
	if end := at + len(word); end <= len(data) && string(data[at:end]) == word {
		return end
	}
	return invalid
}

// skipNumber leaves all but plain whole numbers to encoding/json.
func skipNumber(data []byte, at int) int {
	end, plain := at, true
	for ; end < len(data); end++ {
		if c := data[end]; c == '-' || c == '+' || c == '.' || c == 'e' || c == 'E' {
			plain = false
		} else if c < '0' || c > '9' {
			break
		}
	}
	if plain && end > at && (data[at] != '0' || end == at+1) || json.Valid(data[at:end]) {
		return end
	}
	return invalid
}
