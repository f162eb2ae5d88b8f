package sparksubmit

import (
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// noResource is the main file of a program that is already on the image's class path.
const noResource = "spark-internal"

// language is a value of spark.kubernetes.resource.type.
type language string

const (
	jvm    language = "java"
	python language = "python"
	rLang  language = "r"
)

type program struct {
	language    language
	file, class string
}

// readProgram detects the language from the main file's extension, as spark-submit does.
func (b *builder) readProgram() {
	p := program{language: jvm, file: ptr.Deref(b.spec.MainApplicationFile, ""), class: ptr.Deref(b.spec.MainClass, "")}
	switch {
	case p.file == "":
		p.file = noResource
	case strings.HasSuffix(p.file, ".py"):
		p.language, p.class = python, "org.apache.spark.deploy.PythonRunner"
	case strings.HasSuffix(p.file, ".R") || strings.HasSuffix(p.file, ".r"):
		p.language, p.class = rLang, "org.apache.spark.deploy.RRunner"
	}
	b.program = p
	b.checkMainClass()
	b.checkDeps()
	if p.file != noResource {
		b.checkURI(p.file, b.path.Child("mainApplicationFile"))
		if p.language == jvm {
			b.conf.put("spark.jars", strings.Join(append(b.conf.list("spark.jars"), p.file), ","))
		}
	}
	b.conf.put(k8s+"resource.type", string(p.language))
	b.conf.putDefault("spark.submit.pyFiles", "")
	if p.language == jvm {
		b.conf.putDefault("spark.jars", "")
		b.conf.putDefault(keyOverheadFactor, "0.1")
	} else {
		b.conf.putDefault(keyOverheadFactor, "0.4")
	}
}

func (b *builder) checkMainClass() {
	p, file, class := b.program, b.path.Child("mainApplicationFile"), b.path.Child("mainClass")
	scripted := b.spec.Type == v1beta2.PythonApplicationType || b.spec.Type == v1beta2.RApplicationType
	switch {
	case strings.ContainsAny(p.class, " \t\n/"):
		b.Deny(field.Invalid(class, p.class, "is not the name of a class: write one such as com.example.Main"))
	case p.class != "":
		if scripted && p.language == jvm {
			b.Warn(file, "does not end in .py or .R, so mainClass is run, although the type is %s", b.spec.Type)
		}
	case p.file == noResource:
		b.Deny(field.Required(file, "name the program, as in local:///opt/app/main.py, or set "+class.String()+" to a class of the image"))
	case scripted && !strings.HasSuffix(p.file, ".jar"):
		b.Deny(field.Invalid(file, p.file, "must end in .py or .R: Spark treats any other file as a jar, which needs "+class.String()))
	case strings.HasPrefix(p.file, "local:"):
		b.Deny(field.Required(class, "name the class to run: spark-submit cannot read it from a jar inside the image"))
	default:
		b.Warn(class, "is not set, so the driver must find Main-Class in the jar's manifest")
	}
}

func (b *builder) checkDeps() {
	for _, key := range []string{"spark.jars", "spark.files", "spark.submit.pyFiles", "spark.archives"} {
		b.eachItem(key, b.checkURI)
	}
	b.eachItem("spark.jars.packages", func(item string, origin *field.Path) {
		if !hasParts(item, 3) {
			b.Deny(field.Invalid(origin, item, "must be Maven coordinates, as group:artifact:version"))
		}
	})
	b.eachItem("spark.jars.excludes", func(item string, origin *field.Path) {
		if !hasParts(item, 2) {
			b.Deny(field.Invalid(origin, item, "must be group:artifact, with no version"))
		}
	})
}

// eachItem visits a comma-separated list. An item that came from a list in the spec has its index in its origin.
func (b *builder) eachItem(key string, visit func(item string, origin *field.Path)) {
	origin := b.conf.origin(key)
	indexed := !strings.HasSuffix(origin.String(), "]")
	for i, item := range b.conf.list(key) {
		if indexed {
			visit(item, origin.Index(i))
		} else {
			visit(item, origin)
		}
	}
}

// hasParts splits as Ivy does, which treats a slash as a colon.
func hasParts(coordinates string, count int) bool {
	coordinates = strings.ReplaceAll(coordinates, "/", ":")
	parts := strings.FieldsFunc(coordinates, func(r rune) bool { return r == ':' })
	return len(parts) == count && strings.Count(coordinates, ":") == count-1
}

func (b *builder) checkURI(text string, origin *field.Path) {
	scheme, rest, _ := strings.Cut(text, ":")
	parsed, err := url.Parse(scheme + ":")
	switch {
	case rest == "" || err != nil || parsed.Scheme == "" || parsed.Scheme == "file":
		b.unsupported(field.Invalid(origin, text, "would be uploaded from the submitter's disk, and Usher opens no file: "+
			"write local:///path for a file in the image or a volume, or a remote URI such as s3a:// or https://"))
	case strings.ContainsAny(text, " \t\n"):
		b.Deny(field.Invalid(origin, text, "is not a URI: write a space as %20"))
	case scheme == "local" && strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "///"):
		b.Warn(origin, "Spark takes the first folder of %.200q as a host and drops it: write local:/// with three slashes", text)
	}
}

// arguments are those of the image's entrypoint, which runs spark-submit in client mode.
func (b *builder) arguments(propertiesDir string) []string {
	args := []string{v1beta2.RoleDriver}
	if user := ptr.Deref(b.spec.ProxyUser, ""); user != "" {
		args = append(args, "--proxy-user", user)
	}
	args = append(args, "--properties-file", propertiesDir+"/"+propertiesFile)
	if IsServer(b.app) && !b.version.before(spark40) {
		// Under the Spark operator, a server reads the spark-defaults.conf of its pod.
		args = append(args, "--load-spark-defaults")
	}
	if b.program.class != "" {
		args = append(args, "--class", b.program.class)
	}
	return append(append(args, b.program.file), b.spec.Arguments...)
}
