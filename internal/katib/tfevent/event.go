package tfevent

import (
	"encoding/binary"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/x448/float16"
	"google.golang.org/protobuf/encoding/protowire"
)

// Scalar is one value of a summary.
type Scalar struct {
	Tag string
	// Value is the shortest text that reads back as the number, in the precision in which it was written.
	Value string
	// Time is zero if the event's is not a time.
	Time time.Time
}

// The numbers of the fields that are read, from TensorFlow's event.proto, summary.proto and tensor.proto.
const (
	eventWallTime, eventSummary          = 1, 5
	summaryValue                         = 1
	valueTag, valueSimple, valueTensor   = 1, 2, 8
	tensorType, tensorContent            = 1, 4
	tensorFloats, tensorDoubles          = 5, 6
	tensorInts, tensorLongs, tensorHalfs = 7, 10, 13
)

// maxTagBytes is far more than a metric's name may have.
const maxTagBytes = 4 << 10

// field is one field of a message. A string, a message or a packed list is left unread, in content.
type field struct {
	number  protowire.Number
	bits    uint64
	content *io.SectionReader
}

// bytes returns the content, or nil if there is more than limit.
func (f field) bytes(limit int64) []byte {
	if f.content == nil || f.content.Size() > limit {
		return nil
	}
	data := make([]byte, f.content.Size())
	n, _ := f.content.ReadAt(data, 0)
	return data[:n]
}

// eachField visits the fields of a message, and reports whether it is well formed and visit accepted them all.
// Generated code would hold the whole message in memory, with its images.
func eachField(message *io.SectionReader, visit func(field) bool) bool {
	var buffer [2 * binary.MaxVarintLen64]byte
	for at := int64(0); at < message.Size(); {
		n, _ := message.ReadAt(buffer[:], at)
		number, kind, tagBytes := protowire.ConsumeTag(buffer[:n])
		if tagBytes < 0 {
			return false
		}
		f, rest, size := field{number: number}, buffer[tagBytes:n], -1
		switch kind {
		case protowire.VarintType, protowire.BytesType:
			f.bits, size = protowire.ConsumeVarint(rest)
		case protowire.Fixed64Type:
			f.bits, size = protowire.ConsumeFixed64(rest)
		case protowire.Fixed32Type:
			var narrow uint32
			narrow, size = protowire.ConsumeFixed32(rest)
			f.bits = uint64(narrow)
		}
		if at += int64(tagBytes + size); size < 0 || (kind == protowire.BytesType && f.bits > uint64(message.Size()-at)) {
			return false
		}
		if kind == protowire.BytesType {
			f.content = io.NewSectionReader(message, at, int64(f.bits))
			at += f.content.Size()
		}
		if !visit(f) {
			return false
		}
	}
	return true
}

// readEvent relies on the time coming before the summary, as every encoder writes fields in order.
func readEvent(event *io.SectionReader, found func(Scalar)) bool {
	const year10000 = 253402300800 // RFC 3339 ends here.
	var at time.Time
	return eachField(event, func(f field) bool {
		if seconds := math.Float64frombits(f.bits); f.number == eventWallTime && seconds > 0 && seconds < year10000 {
			at = time.UnixMicro(int64(seconds * 1e6)).UTC()
		}
		return f.number != eventSummary || f.content == nil || eachField(f.content, func(f field) bool {
			return f.number != summaryValue || f.content == nil || readValue(f.content, at, found)
		})
	})
}

func readValue(value *io.SectionReader, at time.Time, found func(Scalar)) bool {
	scalar := Scalar{Time: at}
	ok := eachField(value, func(f field) (ok bool) {
		switch ok = true; {
		case f.number == valueTag:
			scalar.Tag = string(f.bytes(maxTagBytes))
		case f.number == valueSimple && f.content == nil:
			scalar.Value = formatFloat(f.bits)
		case f.number == valueTensor && f.content != nil:
			scalar.Value, ok = readTensor(f.content)
		}
		return ok
	})
	if ok && scalar.Tag != "" && scalar.Value != "" {
		found(scalar)
	}
	return ok
}

// elementType is a tensor's type of number.
type elementType struct {
	bytes int
	// list is the field that holds the elements if tensorContent does not.
	list   protowire.Number
	format func(bits uint64) string
}

// elementTypes are keyed by the DataType of TensorFlow's types.proto.
var elementTypes = map[uint64]elementType{
	1:  {4, tensorFloats, formatFloat},
	2:  {8, tensorDoubles, func(bits uint64) string { return strconv.FormatFloat(math.Float64frombits(bits), 'g', -1, 64) }},
	3:  {4, tensorInts, func(bits uint64) string { return strconv.Itoa(int(int32(bits))) }},
	9:  {8, tensorLongs, func(bits uint64) string { return strconv.FormatInt(int64(bits), 10) }},
	14: {2, tensorHalfs, func(bits uint64) string { return formatFloat(bits << 16) }}, // bfloat16
	19: {2, tensorHalfs, func(bits uint64) string {
		return formatFloat(uint64(math.Float32bits(float16.Frombits(uint16(bits)).Float32())))
	}},
}

func formatFloat(bits uint64) string {
	return strconv.FormatFloat(float64(math.Float32frombits(uint32(bits))), 'g', -1, 32)
}

// readTensor returns "" unless the tensor holds exactly one number.
func readTensor(tensor *io.SectionReader) (value string, ok bool) {
	var element elementType
	lists := 0
	ok = eachField(tensor, func(f field) bool {
		if f.number == tensorType {
			element = elementTypes[f.bits]
		}
		if element.format == nil || (f.number != tensorContent && f.number != element.list) {
			return true
		}
		lists++
		switch data := f.bytes(binary.MaxVarintLen64); {
		case f.content == nil:
			value = element.format(f.bits)
		case f.number > tensorDoubles:
			if bits, size := protowire.ConsumeVarint(data); size == len(data) {
				value = element.format(bits)
			}
		case len(data) == element.bytes:
			value = element.format(binary.LittleEndian.Uint64(append(data, make([]byte, 8)...)))
		}
		return true
	})
	if lists != 1 {
		return "", ok
	}
	return value, ok
}
