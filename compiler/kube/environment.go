package kube

import (
	"cmp"
	"maps"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/model"
)

// secretsFolder has a file for each of the spec's secrets. The kubelet updates such files when their Secret changes,
// but never updates environment variables.
const secretsFolder = "/run/secrets/pipec"

// environment is how a workload gets the spec's variables and secrets.
type environment struct {
	// Values are the variables that the manifests state themselves.
	Values map[string]string
	// References are the variables that come from the application's Secret or ConfigMap.
	References []emit.Need
	// SecretFiles are the keys of the application's Secret that are mounted.
	SecretFiles []string
}

// newEnvironment takes the values that the user has set, and the addresses that were chosen for listeners.
func newEnvironment(spec *model.Spec, needs []emit.Need, values, addresses map[string]string, diags *diag.List) environment {
	e := environment{Values: maps.Clone(values)}
	maps.Copy(e.Values, addresses)
	isPlain := map[string]bool{}
	places := map[string]diag.Pos{}
	walk(allSettings(spec), func(setting model.Setting) {
		switch value := setting.Value.(type) {
		case model.ConfigEnv:
			isPlain[value.Name] = true
			places[value.Name] = setting.Pos
		case model.ConfigSecret:
			places[value.Name] = setting.Pos
		}
	})
	for _, need := range needs {
		// A secret that only an expression names has no setting whose position a diagnostic could show.
		checkNeed(need, cmp.Or(places[need.Name], spec.Pipelines[0].Pos), values, diags)
		fileVariable := need.Name + "_FILE"
		_, isStated := e.Values[need.Name]
		switch {
		case isStated, need.IsSecret && values[fileVariable] != "":
		// An {env} is never read from a file, so a secret that the spec also reads as an {env} stays a variable.
		case need.IsSecret && !isPlain[need.Name] && !isPlain[fileVariable]:
			e.Values[fileVariable] = secretsFolder + "/" + need.Name
			e.SecretFiles = append(e.SecretFiles, need.Name)
		default:
			e.References = append(e.References, need)
		}
	}
	return e
}

// checkNeed reports a variable that the manifests cannot carry.
func checkNeed(need emit.Need, pos diag.Pos, values map[string]string, diags *diag.List) {
	if !variableName.MatchString(need.Name) {
		mistake := diags.Errorf(diag.Schema, pos, "a pod cannot be given the variable %q", need.Name)
		mistake.Help = "name it with letters, digits and _, and start with a letter"
	}
	if need.IsSecret && values[need.Name] != "" {
		mistake := diags.Errorf(diag.LiteralSecret, pos, "--env would write the secret %s into the manifests", need.Name)
		mistake.Help = "leave that flag out, and put the value into a Secret"
	}
}

func allSettings(spec *model.Spec) (all []model.Setting) {
	for _, source := range spec.Sources {
		all = append(all, source.Config...)
	}
	for _, sink := range spec.Sinks {
		all = append(all, sink.Config...)
	}
	for _, topic := range spec.Topics {
		all = append(all, topic.Kafka...)
	}
	for _, table := range spec.Tables {
		all = append(all, table.Config...)
	}
	return all
}

// walk visits each setting and all the settings nested in it. A value without a key of its own, such as an element of a
// list, is visited with the key of the setting that holds it.
func walk(settings []model.Setting, visit func(model.Setting)) {
	for _, setting := range settings {
		visit(setting)
		walkValue := func(value model.Config) {
			walk([]model.Setting{{Key: setting.Key, Pos: setting.Pos, Value: value}}, visit)
		}
		switch value := setting.Value.(type) {
		case model.ConfigStruct:
			walk(value.Settings, visit)
		case model.ConfigMap:
			walk(value, visit)
		case model.ConfigPrivate:
			walkValue(value.Value)
		case model.ConfigList:
			for _, element := range value {
				walkValue(element)
			}
		case *model.Template:
			if value.Env != nil {
				walkValue(*value.Env)
			}
		}
	}
}
