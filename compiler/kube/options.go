package kube

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pipec-dev/pipec/compiler/address"
	"github.com/pipec-dev/pipec/compiler/image"
)

// Options are what the spec does not say, as the flags of pipec k8s spell it. All but Image may be empty.
type Options struct {
	Image string
	// Namespace, if not empty, is stated in each object.
	Namespace string
	// PullSecrets name the Secrets with the registry's credentials.
	PullSecrets []string
	// Storage and ExtraMemory are sizes, such as 50Gi.
	Storage, ExtraMemory string
	// CPU and CPULimit are numbers of cores, such as 2 or 250m.
	CPU, CPULimit string
	// ServiceAccount names an account that exists. If it is empty, the manifests make one.
	ServiceAccount string
	// Annotations go on the service account that is made. Each is KEY=VALUE.
	Annotations []string
	// MountToken gives the pods the account's token for the Kubernetes API.
	MountToken bool
	// Env holds variables, each as NAME=VALUE.
	Env []string
	// EnvFrom holds objects whose keys all become variables, each as secret/NAME or configmap/NAME.
	EnvFrom []string
	// Mount holds volumes, each as FOLDER, FOLDER=KIND/NAME or FOLDER=host.
	Mount []string
}

// DefaultCPU is what a replica requests, unless the options say otherwise.
const DefaultCPU = "250m"

// settings are Options that have been checked and taken apart.
type settings struct {
	Options
	AccountAnnotations map[string]string
	EnvObjects         []object
	values             map[string]string
	userMounts         []mount
	extraMemory        int64
}

// object is something in the namespace that the user supplies.
type object struct {
	Kind kind
	Name string
}

type kind string

const (
	secret    kind = "secret"
	configMap kind = "configmap"
	claim     kind = "claim"
	// hostFolder is a folder of the node, whose path is the object's name.
	hostFolder kind = "host"
)

func (o Options) parse() (settings, error) {
	s := settings{Options: o}
	for _, step := range []func() error{s.parseImage, s.parseSizes, s.parseCPU, s.parseAccount, s.parseVariables, s.parseMounts} {
		err := step()
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *settings) parseImage() error {
	_, err := name.ParseReference(s.Image)
	if err != nil {
		return fmt.Errorf("--image: %w", err)
	}
	for _, pullSecret := range s.PullSecrets {
		if !isObjectName(pullSecret) {
			return badName("--pull-secret", pullSecret)
		}
	}
	return nil
}

func badName(flag, text string) error {
	return fmt.Errorf("%s: %q cannot name an object: use lower-case letters, digits and dashes", flag, text)
}

var (
	size  = regexp.MustCompile(`^(\d{1,6})([MGT]i?)$`)
	units = map[string]int64{"M": 1e6, "G": 1e9, "T": 1e12, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40}
	cores = regexp.MustCompile(`^(\d{1,7}m|\d{1,4}(\.\d{1,3})?)$`)
)

// bytesOf gives -1 for text that is no size.
func bytesOf(text string) int64 {
	match := size.FindStringSubmatch(text)
	if match == nil {
		return -1
	}
	count, _ := strconv.ParseInt(match[1], 10, 64) // six digits always fit
	return count * units[match[2]]
}

func (s *settings) parseSizes() error {
	if s.Storage != "" && bytesOf(s.Storage) <= 0 {
		return fmt.Errorf("--storage: %q is no size: write one such as 50Gi", s.Storage)
	}
	s.extraMemory = bytesOf(cmp.Or(s.ExtraMemory, "0Mi"))
	if s.extraMemory < 0 {
		return fmt.Errorf("--extra-memory: %q is no size: write one such as 512Mi", s.ExtraMemory)
	}
	return nil
}

// coresOf gives 0 for text that is no number of cores.
func coresOf(text string) float64 {
	if !cores.MatchString(text) {
		return 0
	}
	count, _ := strconv.ParseFloat(strings.Replace(text, "m", "e-3", 1), 64) // the pattern admits only numbers
	return count
}

func (s *settings) parseCPU() error {
	s.CPU = cmp.Or(s.CPU, DefaultCPU)
	if coresOf(s.CPU) == 0 {
		return fmt.Errorf("--cpu: %q is no number of cores: write one such as 2 or 500m", s.CPU)
	}
	if s.CPULimit != "" && coresOf(s.CPULimit) < coresOf(s.CPU) {
		return fmt.Errorf("--cpu-limit: %q must be a number of cores, and at least the %s of --cpu", s.CPULimit, s.CPU)
	}
	return nil
}

func (s *settings) parseAccount() (err error) {
	if s.Namespace != "" && (!isObjectName(s.Namespace) || strings.Contains(s.Namespace, ".") || len(s.Namespace) > 63) {
		return badName("--namespace", s.Namespace)
	}
	if s.ServiceAccount != "" && !isObjectName(s.ServiceAccount) {
		return badName("--service-account", s.ServiceAccount)
	}
	if s.ServiceAccount != "" && len(s.Annotations) > 0 {
		return errors.New("the manifests do not change the account that --service-account names: annotate it with kubectl, or leave that flag out")
	}
	s.AccountAnnotations, err = parsePairs("--service-account-annotation", s.Annotations, annotationKey, "iam.gke.io/gcp-service-account=ADDRESS")
	return err
}

func (s *settings) parseVariables() (err error) {
	for _, text := range s.EnvFrom {
		source, err := parseObject("--env-from", text, secret, configMap)
		if err != nil {
			return err
		}
		s.EnvObjects = append(s.EnvObjects, source)
	}
	s.values, err = parsePairs("--env", s.Env, variableName, "AWS_REGION=eu-west-1")
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		if refusedVariables[name] != "" {
			return fmt.Errorf("--env: %s %s", name, refusedVariables[name])
		}
		if address.HasPassword(s.values[name]) {
			return fmt.Errorf("--env: the password in %s %s", name, isCredential)
		}
	}
	state := file{path: cmp.Or(s.values["PIPEC_STATE_DIR"], image.State)}
	if !isWithin(state.absolute(), image.Volume) {
		return fmt.Errorf("--env: PIPEC_STATE_DIR must be under %s, since checkpoints and dead letters need the replica's own volume", image.Volume)
	}
	return nil
}

func parsePairs(flag string, texts []string, validKey *regexp.Regexp, example string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, text := range texts {
		key, value, hasValue := strings.Cut(text, "=")
		if !hasValue || !validKey.MatchString(key) {
			return nil, fmt.Errorf("%s takes a valid name and a value, such as %s", flag, example)
		}
		pairs[key] = value
	}
	return pairs, nil
}

func parseObject(flag, text string, kinds ...kind) (object, error) {
	kindName, objectName, _ := strings.Cut(text, "/")
	parsed := object{kind(kindName), objectName}
	if !slices.Contains(kinds, parsed.Kind) {
		return parsed, fmt.Errorf("%s: %q must be KIND/NAME, where the kind is one of %q", flag, text, kinds)
	}
	if !isObjectName(parsed.Name) {
		return parsed, badName(flag, parsed.Name)
	}
	return parsed, nil
}

func (s *settings) parseMounts() (err error) {
	for _, text := range s.Mount {
		folder, source, hasSource := strings.Cut(text, "=")
		added := mount{Folder: path.Clean(folder)}
		if !path.IsAbs(folder) || strings.Contains(folder, ":") {
			return fmt.Errorf("--mount: %q must be an absolute path with no colon, as in /data or /data=claim/NAME", folder)
		}
		for _, needed := range []string{image.Program, image.Volume, image.State, secretsFolder} {
			if isWithin(needed, added.Folder) {
				return fmt.Errorf("--mount: a volume at %q would hide %s: choose another folder", folder, needed)
			}
		}
		if slices.ContainsFunc(s.userMounts, func(other mount) bool { return other.Folder == added.Folder }) {
			return fmt.Errorf("--mount: %q is given twice", added.Folder)
		}
		switch {
		case kind(source) == hostFolder:
			added.object = object{hostFolder, added.Folder}
		case hasSource:
			added.object, err = parseObject("--mount", source, claim, secret, configMap)
		default:
			added.SubPath = "mounts" + added.Folder
		}
		if err != nil {
			return err
		}
		s.userMounts = append(s.userMounts, added)
	}
	return nil
}

const (
	isCredential = "is a credential, which the manifests would show: put it into a Secret, and pass --env-from secret/NAME"
	isArgument   = "would have no effect, since the manifests set that flag themselves"
)

// refusedVariables says why --env cannot set each.
var refusedVariables = map[string]string{
	"PIPEC_ADMIN_TOKEN": isCredential, "AWS_SECRET_ACCESS_KEY": isCredential, "AWS_SESSION_TOKEN": isCredential,
	"PIPEC_ADMIN": isArgument, "PIPEC_DRAIN_TIMEOUT": isArgument, "PIPEC_DEPLOYMENT": isArgument,
}
