package archfilter

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// Policy holds the administrator's placement settings. The zero value only narrows the choice of architectures.
type Policy struct {
	Architectures ArchitectureSet
	Weight        WeightArgs
	Overrides     Overrides
	// Fallback is the architecture that an unknown image is assumed to have.
	Fallback Architecture
	// TolerateArm makes pods that are known to run on arm64 tolerate the usual taint of Arm nodes.
	TolerateArm bool
	// Autopilot makes TolerateArm also list the architectures, since GKE Autopilot offers Arm only to pods that name it.
	Autopilot bool
}

// Bind registers the policy's flags.
func (p *Policy) Bind(flags *pflag.FlagSet) {
	flags.Var(&p.Architectures, "architectures", "The architectures of the cluster's nodes, or all to always write the images' full list; the default is amd64, arm64 and any that the server sees on a Node")
	flags.Var(&p.Weight, "weight", "Architectures to prefer, each with a weight from 1 to 100, as in arm64=100,amd64=10")
	flags.Var(&p.Overrides, "image-override", "Architectures to assume, with no lookup, for images that match a glob: GLOB=ARCH[,ARCH...] or GLOB=ignore (repeatable; the first match counts)")
	flags.Var(&p.Fallback, "fallback-arch", "Architecture to assume for an image that cannot be looked up")
	flags.BoolVar(&p.TolerateArm, "tolerate-arm", false, "Tolerate the taint kubernetes.io/arch=arm64:NoSchedule in pods whose every image is known to run on arm64")
	flags.BoolVar(&p.Autopilot, "gke-autopilot", false, "With --tolerate-arm, also list arm64 in the required affinity of those pods, as GKE Autopilot needs")
}

// Architecture is a value of the node label kubernetes.io/arch. It is a pflag.Value.
type Architecture string

var (
	// Every match is a valid label value, so no registry can make a pod invalid.
	validArchitecture = regexp.MustCompile(`^[a-z0-9]([a-z0-9_]{0,30}[a-z0-9])?$`)

	aliases = map[string]string{
		"x86_64": "amd64", "x86-64": "amd64", "aarch64": "arm64", "i386": "386", "armhf": "arm", "armel": "arm",
	}
)

// Normalize returns the node label's spelling of an architecture, and whether it can be one.
func Normalize(arch string) (string, bool) {
	arch = strings.ToLower(arch)
	if alias, ok := aliases[arch]; ok {
		return alias, true
	}
	return arch, arch != "unknown" && validArchitecture.MatchString(arch)
}

func parseArchitecture(text string) (string, error) {
	arch, ok := Normalize(strings.TrimSpace(text))
	if !ok {
		return "", fmt.Errorf("%q is not an architecture: use a value of the node label kubernetes.io/arch, such as amd64 or arm64", text)
	}
	return arch, nil
}

// Set implements pflag.Value. The empty string is no architecture.
func (a *Architecture) Set(text string) error {
	if text == "" {
		*a = ""
		return nil
	}
	arch, err := parseArchitecture(text)
	*a = Architecture(arch)
	return err
}

func (a *Architecture) String() string { return string(*a) }

// Type implements pflag.Value.
func (*Architecture) Type() string { return "ARCH" }

// WeightArgs holds the weight of each preferred architecture. It is a pflag.Value.
type WeightArgs map[string]int32

// Score returns the weight of an architecture, or 0 if it has none.
func (w WeightArgs) Score(arch string) int32 { return w[arch] }

func (w WeightArgs) preferences(architectures []string) (preferred []Preference) {
	for _, arch := range architectures {
		if weight := w.Score(arch); weight > 0 && len(preferred) < MaxArchitectures {
			preferred = append(preferred, Preference{Architecture: arch, Weight: weight})
		}
	}
	return preferred
}

// Set implements pflag.Value. It adds to the weights already set.
func (w *WeightArgs) Set(text string) error {
	if text == "" {
		return nil
	}
	if *w == nil {
		*w = WeightArgs{}
	}
	for pair := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(pair, "=")
		weight, err := strconv.ParseInt(strings.TrimSpace(number), 10, 32)
		if err != nil || weight < 1 || weight > 100 {
			return fmt.Errorf("%q needs a weight from 1 to 100, as in arm64=100", pair)
		}
		arch, err := parseArchitecture(name)
		if err != nil {
			return err
		}
		(*w)[arch] = int32(weight)
	}
	return nil
}

func (w WeightArgs) String() string {
	var pairs []string
	for _, arch := range slices.Sorted(maps.Keys(w)) {
		pairs = append(pairs, fmt.Sprintf("%s=%d", arch, w[arch]))
	}
	return strings.Join(pairs, ",")
}

// Type implements pflag.Value.
func (WeightArgs) Type() string { return "ARCH=WEIGHT,..." }

// An Override gives the architectures of the images that match a glob, so that their registry is not asked.
type Override struct {
	// Architectures is sorted. It is empty if the images are to be ignored.
	Architectures []string

	text string
	glob *regexp.Regexp
}

// Overrides is an ordered list of overrides. It is a pflag.Value.
type Overrides []Override

// Match returns the first override whose glob matches one of an image's names, or nil.
func (o Overrides) Match(names ...string) *Override {
	for i := range o {
		if slices.ContainsFunc(names, o[i].glob.MatchString) {
			return &o[i]
		}
	}
	return nil
}

// Set implements pflag.Value. It appends one override. In the glob, * matches any text, slashes included.
func (o *Overrides) Set(text string) error {
	glob, list, _ := strings.Cut(text, "=")
	if glob == "" || list == "" {
		return errors.New("write GLOB=ARCH[,ARCH...] or GLOB=ignore, as in 'registry.example/data/*=ignore'")
	}
	pattern, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + "$")
	if err != nil {
		return fmt.Errorf("%q is not a glob: %w", glob, err)
	}
	override := Override{text: text, glob: pattern}
	if list != "ignore" {
		for name := range strings.SplitSeq(list, ",") {
			arch, err := parseArchitecture(name)
			if err != nil {
				return err
			}
			override.Architectures = sorted(override.Architectures, arch)
		}
	}
	*o = append(*o, override)
	return nil
}

func (o Overrides) String() string {
	var texts []string
	for _, override := range o {
		texts = append(texts, override.text)
	}
	return strings.Join(texts, " ")
}

// Type implements pflag.Value.
func (Overrides) Type() string { return "GLOB=ARCHS" }
