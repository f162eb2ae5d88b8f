package tfevent_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/usher/usher/internal/katib/tfevent"
	"github.com/usher/usher/internal/testing/builders"
)

func recorded(name string) []byte {
	return builders.Must(os.ReadFile("testdata/" + name + ".tfevents"))
}

// read returns each scalar as tag=value, and each error in brackets.
func read(t *testing.T, file []byte) string {
	t.Helper()
	var found []string
	for offset, size := int64(0), int64(len(file)); offset < size; {
		next, err := tfevent.ReadRecord(bytes.NewReader(file), offset, size, func(s tfevent.Scalar) {
			if _, err := strconv.ParseFloat(s.Value, 64); err != nil || s.Time.Year() > 9999 {
				t.Errorf("%+v cannot be stored", s)
			}
			found = append(found, s.Tag+"="+s.Value)
		})
		if err != nil {
			if found = append(found, "["+err.Error()+"]"); !errors.Is(err, tfevent.ErrBadRecord) {
				break
			}
		}
		if next <= offset || next > size {
			t.Fatalf("the record at %d of %d bytes ends at %d", offset, size, next)
		}
		offset = next
	}
	return strings.Join(found, " ")
}

func withChecksum(data []byte) []byte {
	crc := crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
	return binary.LittleEndian.AppendUint32(slices.Clone(data), (crc>>15|crc<<17)+0xa282ead8)
}

func header(length uint64) []byte { return withChecksum(binary.LittleEndian.AppendUint64(nil, length)) }
func record(event []byte) []byte  { return append(header(uint64(len(event))), withChecksum(event)...) }

func message(number protowire.Number, fields ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(fields...))
}

func value(tag string, number float32) []byte {
	return message(1, message(1, []byte(tag)), protowire.AppendFixed32(protowire.AppendTag(nil, 2, protowire.Fixed32Type), math.Float32bits(number)))
}

func TestWhatTensorFlowWrote(t *testing.T) {
	for name, want := range map[string]string{
		"tensors": "loss=0.9 loss=0.5 loss=NaN loss=0.1 float64=-2.5 float16=-2.5 bfloat16=-2.5 int32=-2 int64=-2",
		"values":  "Loss/train=0.9 zero=0 Loss/train=0.5 zero=0 float32=-2 float64=-2 float16=-2 int32=-2 int64=-2",
	} {
		if got := read(t, recorded(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestDamageLosesOneRecordOrTheRest(t *testing.T) {
	a, b, c := record(message(5, value("a", 1))), record(message(5, value("b", 2))), record(message(5, value("c", 3)))
	flipped := func(at int) []byte {
		damaged := slices.Clone(b)
		damaged[at] ^= 1
		return damaged
	}
	for name, test := range map[string]struct {
		rest []byte
		want string
	}{
		"in the data":     {slices.Concat(flipped(20), c), "[a record is corrupt] c=3"},
		"in the checksum": {slices.Concat(flipped(len(b)-1), c), "[a record is corrupt] c=3"},
		"not an event":    {slices.Concat(record([]byte("text")), c), "[a record is corrupt] c=3"},
		"in the length":   {slices.Concat(flipped(0), c), "[a record's length is corrupt]"},
		"a huge length":   {slices.Concat(header(1<<63), c), "[a record claims 9223372036854775808 bytes, and none can be over 2 GiB]"},
	} {
		if got := read(t, slices.Concat(a, test.rest)); got != "a=1 "+test.want {
			t.Errorf("%s: got %s, want a=1 %s", name, got, test.want)
		}
	}
	for cut := 1; cut < len(b); cut++ {
		if got := read(t, slices.Concat(a, b[:cut])); got != "a=1 [the file ends in the middle of a record]" {
			t.Errorf("cut after %d bytes: got %s", cut, got)
		}
	}
}

func TestALargeImageIsSkippedAndTheScalarBesideItIsRead(t *testing.T) {
	file := record(message(5, message(1, message(1, []byte("image")), message(4, make([]byte, 32<<20))), value("loss", 0.5)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := read(t, file)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; got != "loss=0.5" || allocated > 1<<20 {
		t.Errorf("got %s, and allocated %d bytes", got, allocated)
	}
}

// FuzzReadRecord also wraps its input in a record, as no mutation would get past the checksums.
func FuzzReadRecord(f *testing.F) {
	for _, name := range []string{"tensors", "values"} {
		for file := recorded(name); len(file) > 0; {
			end := 12 + binary.LittleEndian.Uint64(file)
			f.Add(file[:end+4])
			f.Add(file[12:end])
			file = file[end+4:]
		}
	}
	last := record(message(5, value("last", 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		read(t, data)
		if got := read(t, slices.Concat(record(data), last)); !strings.HasSuffix(got, "last=1") {
			t.Errorf("got %s, want the next record to be read", got)
		}
	})
}
