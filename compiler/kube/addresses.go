package kube

import (
	"strings"

	"github.com/pipec-dev/pipec/compiler/address"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// checkAddresses reports the addresses that come from --env and that a driver could not connect to.
// values are the variables that --env sets.
func checkAddresses(parts []plan.Part, values map[string]string, diags *diag.List) {
	for _, part := range parts {
		switch part := part.(type) {
		case *plan.Source:
			checkAddressesIn(part.Config, values, diags)
		case *plan.Sink:
			checkAddressesIn(part.Config, values, diags)
		case *plan.Topic:
			checkAddressesIn(part.Kafka, values, diags)
		case *plan.Subscription:
			checkAddressesIn(part.Topic.Kafka, values, diags)
		}
	}
}

// checkAddressesIn does not look into maps such as headers, where users choose the keys.
func checkAddressesIn(settings []model.Setting, values map[string]string, diags *diag.List) {
	hasTLS := model.Lookup(settings, "tls") != nil
	for _, setting := range settings {
		inner, isStruct := setting.Value.(model.ConfigStruct)
		if isStruct {
			checkAddressesIn(inner.Settings, values, diags)
			continue
		}
		form, isAddress := address.Forms[setting.Key]
		if !isAddress {
			continue
		}
		for _, variable := range variablesSetIn(setting, values) {
			// The messages leave out the value, since the query of a URL may be a credential.
			if !form.IsValid(values[variable]) {
				mistake := diags.Errorf(diag.Schema, setting.Pos, "%s comes from --env %s, which must be %s", setting.Key, variable, form.Description)
				mistake.Help = "pass --env " + variable + "=" + form.Example
			} else if hasTLS && setting.Key == "url" && strings.HasPrefix(values[variable], "http://") {
				warning := warnf(diags, setting.Pos, "tls is set, but --env %s starts with http://, so nothing would be encrypted", variable)
				warning.Help = "write https://, or remove tls"
			}
		}
	}
}

// variablesSetIn gives the variables that a setting reads and that --env decides. An empty value leaves a default in force.
func variablesSetIn(setting model.Setting, values map[string]string) (names []string) {
	walk([]model.Setting{setting}, func(inner model.Setting) {
		variable, isVariable := inner.Value.(model.ConfigEnv)
		value, isSet := values[variable.Name]
		if isVariable && isSet && (value != "" || variable.Default == nil) {
			names = append(names, variable.Name)
		}
	})
	return names
}
