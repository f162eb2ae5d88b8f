package admit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/modes"
)

func TestConnectServers(t *testing.T) {
	with := func(spec string) json.RawMessage {
		return edit(kinds["sparkconnects"].object, asJSON("spec: {"+spec+"}"))
	}
	service := func(text string) json.RawMessage { return with(`server: {service: {` + text + `}}`) }
	serving := edit(with(``), asJSON(`status: {state: Ready}`))
	for name, c := range map[string]struct {
		object, old any
		want        want
	}{
		"no image":          {object: with(`image: null`), want: denied(field.ErrorTypeRequired, "spec.image")},
		"a long name":       {object: edit(with(``), asJSON(`metadata: {name: `+strings.Repeat("a", 57)+`}`)), want: denied(field.ErrorTypeInvalid, "metadata.name")},
		"another master":    {object: with(`sparkConf: {spark.master: local}`), want: denied(field.ErrorTypeForbidden, "spec.sparkConf[spark.master]")},
		"a random port":     {object: with(`sparkConf: {spark.connect.grpc.binding.port: "0"}`), want: denied(field.ErrorTypeInvalid, "spec.sparkConf[spark.connect.grpc.binding.port]")},
		"a bad template":    {object: with(`server: {template: {metadata: {labels: {a: "b c"}}}}`), want: denied(field.ErrorTypeInvalid, "spec.server.template.metadata.labels")},
		"a load balancer":   {object: service(`spec: {type: LoadBalancer}`), want: denied(field.ErrorTypeInvalid, "spec.server.service.spec.type")},
		"others' addresses": {object: service(`spec: {externalIPs: [192.0.2.1]}`), want: denied(field.ErrorTypeForbidden, "spec.server.service.spec.externalIPs")},
		"a port twice":      {object: service(`spec: {ports: [{port: 1}, {port: 1}]}`), want: denied(field.ErrorTypeInvalid, "spec.server.service.spec.ports[1].port")},
		"no account":        {object: with(`server: {template: null}`), want: want{warning: "spec.server.template.spec.serviceAccountName: is not set"}},
		"an edit":           {object: with(`executor: {instances: 3}`), old: serving, want: want{warning: "replaces the server"}},
		"of the Service":    {object: service(`metadata: {name: other}`), old: serving},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.check(t, request{path: "/validate/sparkconnects", object: c.object, old: c.old}.send(t, new(cluster).webhooks(modes.Full)...))
		})
	}
}
