// Package tfevent reads the scalars in TensorBoard's event files, in constant memory.
package tfevent

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/bits"
)

const (
	// A record is its length, the checksum of that, the data, and the checksum of the data.
	headerBytes, checksumBytes = 12, 4
	// maxRecordBytes is the most that Protocol Buffers can encode.
	maxRecordBytes = math.MaxInt32
	// bufferedBytes is the size up to which a record is read into memory. Only parts of a larger one are.
	bufferedBytes = 64 << 10
)

var (
	// ErrIncomplete means that the file ends within the record, which may still be being written.
	ErrIncomplete = errors.New("the file ends in the middle of a record")
	// ErrBadRecord means that one record is lost, and that the next can be read.
	ErrBadRecord = errors.New("a record is corrupt")
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func masked(crc uint32) uint32 { return bits.RotateLeft32(crc, -15) + 0xa282ead8 }

// ReadRecord calls found with each scalar of the record at an offset in a file of the given size, and returns the next record's offset.
// After any error but ErrIncomplete and ErrBadRecord, the rest of the file cannot be read.
func ReadRecord(file io.ReaderAt, offset, size int64, found func(Scalar)) (next int64, err error) {
	var header [headerBytes]byte
	if size-offset < headerBytes {
		return offset, ErrIncomplete
	}
	if _, err := file.ReadAt(header[:], offset); err != nil {
		return offset, err
	}
	length := binary.LittleEndian.Uint64(header[:])
	switch {
	case masked(crc32.Checksum(header[:8], castagnoli)) != binary.LittleEndian.Uint32(header[8:]):
		return offset, errors.New("a record's length is corrupt")
	case length > maxRecordBytes:
		return offset, fmt.Errorf("a record claims %d bytes, and none can be over 2 GiB", length)
	case int64(length)+checksumBytes > size-offset-headerBytes:
		return offset, ErrIncomplete
	}
	data, end := io.NewSectionReader(file, offset+headerBytes, int64(length)), offset+headerBytes+int64(length)
	crc, buffer := crc32.New(castagnoli), make([]byte, min(max(length, 1), bufferedBytes))
	var stored [checksumBytes]byte
	if _, err := io.CopyBuffer(crc, data, buffer); err != nil {
		return offset, err
	}
	if _, err := file.ReadAt(stored[:], end); err != nil {
		return offset, err
	}
	if length <= bufferedBytes {
		data = io.NewSectionReader(bytes.NewReader(buffer), 0, int64(length))
	}
	if masked(crc.Sum32()) != binary.LittleEndian.Uint32(stored[:]) || !readEvent(data, found) {
		return end + checksumBytes, ErrBadRecord
	}
	return end + checksumBytes, nil
}
