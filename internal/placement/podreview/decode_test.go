package podreview

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/placement/archfilter"
)

// decodeInFull is the usual way to the same Request.
func decodeInFull(body []byte) (*Request, error) {
	full, err := review.Decode(body)
	if err != nil {
		return nil, err
	}
	request := &Request{UID: full.UID, Kind: full.Kind, Operation: full.Operation, Namespace: full.Namespace, Name: full.Name}
	request.DryRun = full.DryRun != nil && *full.DryRun
	if full.Object.Raw == nil {
		return request, nil
	}
	var pod corev1.Pod
	var members map[string]any
	if err := errors.Join(json.Unmarshal(full.Object.Raw, &pod), json.Unmarshal(full.Object.Raw, &members)); err != nil {
		return nil, err
	}
	request.Pod, request.HasMetadata = archfilter.Trim(&pod), members["metadata"] != nil
	for key, value := range pod.Annotations {
		request.AnnotationBytes += len(key) + len(value)
	}
	return request, nil
}

// An empty list and an absent one are patched alike. An empty map and an absent one are not.
var equateEmptyLists = cmp.FilterPath(func(path cmp.Path) bool {
	a, b := path.Last().Values()
	return a.IsValid() && b.IsValid() && a.Kind() == reflect.Slice && a.Len() == 0 && b.Len() == 0
}, cmp.Ignore())

// reused shows that nothing of one pod is left for the next.
var reused Storage

func mustAgree(t rapid.TB, body []byte, want *Request) {
	got, err := Decode(body, &reused)
	if err != nil {
		t.Fatalf("decoding %s: %v", body, err)
	}
	clear(body)
	if got.AnnotationBytes < want.AnnotationBytes {
		t.Fatalf("counted %d bytes of annotations, of %d", got.AnnotationBytes, want.AnnotationBytes)
	}
	got.AnnotationBytes = want.AnnotationBytes
	if diff := cmp.Diff(want, got, equateEmptyLists); diff != "" {
		t.Fatalf("the decoders differ (-full +fast):\n%s", diff)
	}
}

// randomPod fills every field of a pod, with words that placement looks for among those it must skip.
func randomPod(seed int64) *corev1.Pod {
	words := []string{
		archfilter.OptOutLabel, archfilter.GatedLabel, archfilter.Annotation, archfilter.LabelArchBeta, corev1.MirrorPodAnnotationKey,
		archfilter.ConflictLabel, "openshift.io/scc", corev1.LabelOSStable, corev1.LabelArchStable, "image", "", `"},{"image":"x\`, "<\u2028\n\x00>", "日本語😀",
	}
	pod := &corev1.Pod{}
	randfill.New().RandSource(rand.NewSource(seed)).NilChance(0.3).NumElements(0, 3).MaxDepth(12).Funcs(
		func(s *string, c randfill.Continue) { *s = words[c.Intn(len(words))] },
		func(q *resource.Quantity, c randfill.Continue) { q.Set(c.Int63n(1000)) },
		func(i *intstr.IntOrString, c randfill.Continue) { *i = intstr.FromInt32(c.Int31()) },
		func(*metav1.FieldsV1, randfill.Continue) {},
		func(*corev1.PodStatus, randfill.Continue) {},
		func(*corev1.VolumeSource, randfill.Continue) {},
	).Fill(pod)
	return pod
}

var escaper = strings.NewReplacer("age", `a\u0067e`, "spec", `\u0073pec`, "😀", `\ud83d\ude00`)

// reencode writes a JSON value again: members shuffled, some dropped or null, unknown ones added, keys escaped.
func reencode(value any, random *rand.Rand, depth int) string {
	var parts []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			parts = append(parts, reencode(item, random, depth+1))
		}
		return "[ " + strings.Join(parts, " ,") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			quoted, text := string(mustMarshal(key)), reencode(value[key], random, depth+1)
			switch chance := random.Intn(25); {
			case chance == 0 && depth > 0:
				continue
			case chance == 1 && depth > 0:
				text = "null"
			case chance == 2:
				quoted, text = escaper.Replace(quoted), escaper.Replace(text)
			case chance == 3:
				parts = append(parts, fmt.Sprintf(`"FUTURE%d":"1"`, len(parts)))
			}
			parts = append(parts, quoted+"\t: "+text)
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return "{\n" + strings.Join(parts, ", ") + " }"
	}
	return string(mustMarshal(value))
}

func mustMarshal(value any) []byte {
	encoded, err := stdjson.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

func reviewOf(object []byte) []byte {
	return mustMarshal(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: reviewAPIVersion, Kind: reviewKind},
		Request: &admissionv1.AdmissionRequest{
			UID: "42", Kind: PodKind, Operation: admissionv1.Create, Namespace: "shop", Name: "web", DryRun: new(len(object)%2 == 0),
			Object: runtime.RawExtension{Raw: object}, OldObject: runtime.RawExtension{Raw: []byte(`{"spec":{"nodeName":"old"}}`)},
		},
	})
}

func TestFastDecoderAgreesWithFull(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Int64().Draw(t, "seed")
		body := reviewOf(mustMarshal(randomPod(seed)))
		var tree any
		if err := json.Unmarshal(body, &tree); err != nil {
			t.Fatal(err)
		}
		for _, body := range [][]byte{body, []byte(reencode(tree, rand.New(rand.NewSource(seed)), 0))} {
			want, err := decodeInFull(body)
			if err != nil {
				t.Fatalf("decoding %s in full: %v", body, err)
			}
			mustAgree(t, body, want)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(reviewOf([]byte(`{"metadata":{"labels":{"usher.dev/placement":"off"},"annotations":{"a":"b"},"ownerReferences":[{"kind":"Job"}]}}`)))
	f.Add(reviewOf([]byte(`{"spec":{"containers":[{"image":"a","imagePullPolicy":"Always"}],"os":{"name":"linux"},"tolerations":[{"key":"k"}],
		"affinity":{"nodeAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":1}]}},"schedulingGates":[{"name":"g"}]}}`)))
	f.Fuzz(func(t *testing.T, body []byte) {
		if _, err := Decode(body, &reused); err == nil && !stdjson.Valid(body) {
			t.Fatal("decoded what is not JSON")
		}
		// The API server repeats no key and sends valid UTF-8. Encoding the body again gives that.
		var tree any
		if !utf8.Valid(body) || json.Unmarshal(body, &tree) != nil {
			return
		}
		body = mustMarshal(tree)
		_, fastErr := Decode(body, &reused)
		if _, overLimit := errors.AsType[LimitError](fastErr); overLimit {
			return
		}
		if want, err := decodeInFull(body); err == nil {
			mustAgree(t, body, want)
		}
	})
}

func TestEveryTruncationAndAdditionIsAnError(t *testing.T) {
	body := reviewOf([]byte(`{"spec":{"containers":[{"image":"a","args":[1.5,true,null]}]}}`))
	for length := range body {
		if _, err := Decode(body[:length], &reused); err == nil {
			t.Errorf("decoded %s", body[:length])
		}
	}
	for _, tail := range []string{"x", "{}", "{", `"`, "[", "-", "t", "n", "1", "\x00"} {
		if _, err := Decode(append(bytes.Clone(body), tail...), &reused); err == nil {
			t.Errorf("decoded a review followed by %q", tail)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, object := range []string{
		`{"spec":{"containers":[` + strings.Repeat("{},", maxItems) + `{}]}}`,
		`{"spec":{"affinity":{"nodeAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[` + strings.Repeat("{},", maxItems) + `{}]}}}}`,
		`{"spec":{"affinity":{"nodeAffinity":{"a":"` + strings.Repeat("x", maxNodeAffinityBytes) + `"}}}}`,
	} {
		_, err := Decode(reviewOf([]byte(object)), &reused)
		if _, overLimit := errors.AsType[LimitError](err); !overLimit {
			t.Errorf("%.40s: the error is %v, want a LimitError", object, err)
		}
	}
	if _, err := Decode([]byte(`{"a":`+strings.Repeat("[", review.MaxBodyBytes)), &reused); err == nil {
		t.Error("decoded endless nesting")
	}
}

func TestResponseIsReadBackWhateverItsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		response := Response{
			UID:      types.UID(rapid.String().Draw(t, "uid")),
			Patch:    rapid.SliceOf(rapid.Byte()).Draw(t, "patch"),
			Warnings: rapid.SliceOf(rapid.String()).Draw(t, "warnings"),
		}
		want := admissionv1.AdmissionReview{
			TypeMeta: metav1.TypeMeta{APIVersion: reviewAPIVersion, Kind: reviewKind},
			Response: &admissionv1.AdmissionResponse{UID: response.UID, Allowed: true, Patch: response.Patch, Warnings: response.Warnings},
		}
		if len(response.Patch) > 0 {
			want.Response.PatchType = new(admissionv1.PatchTypeJSONPatch)
		}
		var got admissionv1.AdmissionReview
		if err := json.Unmarshal(response.AppendReview(nil), &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, equateEmptyLists); diff != "" {
			t.Fatalf("(-want +got):\n%s", diff)
		}
	})
}
