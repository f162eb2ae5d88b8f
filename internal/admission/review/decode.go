package review

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/util/json"
)

// MaxBodyBytes holds two objects of the API server's largest size, 3 MiB, and their envelope.
const MaxBodyBytes = 7 << 20

const jsonType = "application/json"

// RequestError is the HTTP response to a request that does not hold a valid review.
type RequestError struct {
	Status int
	Reason string
}

func read(w http.ResponseWriter, r *http.Request) (*admissionv1.AdmissionRequest, *RequestError) {
	var body bytes.Buffer
	if requestErr := ReadBody(w, r, &body); requestErr != nil {
		return nil, requestErr
	}
	request, err := Decode(body.Bytes())
	if err != nil {
		return nil, &RequestError{http.StatusBadRequest, err.Error()}
	}
	return request, nil
}

// ReadBody appends the body of a POST of JSON, up to MaxBodyBytes, to the buffer.
func ReadBody(w http.ResponseWriter, r *http.Request, into *bytes.Buffer) *RequestError {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return &RequestError{http.StatusMethodNotAllowed, "POST an AdmissionReview"}
	}
	// Parsing allocates, and the API server sends the bare type.
	if contentType := r.Header.Get("Content-Type"); contentType != jsonType {
		if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != jsonType {
			return &RequestError{http.StatusUnsupportedMediaType, "set Content-Type to " + jsonType}
		}
	}
	_, err := into.ReadFrom(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	if err == nil {
		return nil
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return &RequestError{http.StatusRequestEntityTooLarge, fmt.Sprintf("the review is over the limit of %d MiB", MaxBodyBytes>>20)}
	}
	return &RequestError{http.StatusBadRequest, "reading the review: " + err.Error()}
}

// Decode returns the request of an AdmissionReview. Its error is safe to show to the caller.
func Decode(body []byte) (*admissionv1.AdmissionRequest, error) {
	if len(body) == 0 {
		return nil, errors.New("the body is empty: send an AdmissionReview")
	}
	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(body, &review); err != nil {
		return nil, fmt.Errorf("the body is not an AdmissionReview in JSON: %w", err)
	}
	if review.TypeMeta != reviewType {
		return nil, fmt.Errorf("the body has apiVersion %.64q and kind %.64q: send an AdmissionReview of %s",
			review.APIVersion, review.Kind, reviewType.APIVersion)
	}
	if review.Request == nil {
		return nil, errors.New("the AdmissionReview has no request")
	}
	return review.Request, nil
}
