package podreview

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func mustJudgeAsEncodingJSON(t rapid.TB, data []byte) {
	_, end := peek(data, skipValue(data, 0, 0))
	if got, want := end == len(data), json.Valid(data); got != want {
		t.Fatalf("%.200q: valid is %t, want %t", data, got, want)
	}
}

const sampleValue = ` {"a":[0,-1.5e+3,120,true,false,null,{},[ ]], "long enough for two words é":"\"\\\/\b\f\n\r\t\u00eA and more"} `

func TestScannerValidatesEveryChangeOfOneByte(t *testing.T) {
	for at := range len(sampleValue) {
		mustJudgeAsEncodingJSON(t, []byte(sampleValue[:at]))
		mustJudgeAsEncodingJSON(t, []byte(sampleValue[:at]+sampleValue[at+1:]))
		for b := range 256 {
			mustJudgeAsEncodingJSON(t, []byte(sampleValue[:at]+string([]byte{byte(b)})+sampleValue[at+1:]))
			mustJudgeAsEncodingJSON(t, []byte(sampleValue[:at]+string([]byte{byte(b)})+sampleValue[at:]))
		}
	}
	for _, depth := range []int{maxDepth, maxDepth + 1} {
		mustJudgeAsEncodingJSON(t, []byte(strings.Repeat("[", depth)+strings.Repeat("]", depth)))
	}
}

func TestDecoderTakesNoChangeOfOneByteThatBreaksTheJSON(t *testing.T) {
	body := reviewOf([]byte(`{"metadata":{"labels":{"a":"b"}},"spec":{"containers":[{"image":"a\n"},null],"os":null}}`))
	for at, original := range body {
		for _, body[at] = range []byte("{}[],:\"\\ n0\x00") {
			if _, err := Decode(body, &reused); err == nil && !json.Valid(body) {
				t.Fatalf("decoded %s", body)
			}
		}
		body[at] = original
	}
}

func FuzzScanner(f *testing.F) {
	f.Add([]byte(sampleValue))
	f.Fuzz(func(t *testing.T, data []byte) { mustJudgeAsEncodingJSON(t, data) })
}
