package kube

import (
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// addressForm is how the address of another server must be written.
type addressForm struct {
	isValid func(text string) bool
	// description and example are for the message.
	description, example string
}

var urlForm = addressForm{isHTTPURL, "a URL with http:// or https://, a host, and no port over 65535", "https://HOST:PORT"}

// addressForms has the form of each key of a driver that holds the address of another server.
var addressForms = map[string]addressForm{
	"url": urlForm, "token_url": urlForm, "queue_url": urlForm, "endpoint": urlForm,
	"address": {isHostAndPort, "a host and a port up to 65535", "HOST:PORT"},
	"brokers": {isBrokerList, "a list of hosts, with ports up to 65535", "HOST:PORT,HOST:PORT"},
}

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
		form, isAddress := addressForms[setting.Key]
		if !isAddress {
			continue
		}
		for _, variable := range variablesSetIn(setting, values) {
			// The messages leave out the value, since the query of a URL may be a credential.
			if !form.isValid(values[variable]) {
				mistake := diags.Errorf(diag.Schema, setting.Pos, "%s comes from --env %s, which must be %s", setting.Key, variable, form.description)
				mistake.Help = "pass --env " + variable + "=" + form.example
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

func isPort(text string) bool {
	number, err := strconv.ParseUint(text, 10, 16)
	return err == nil && number > 0
}

func isHTTPURL(text string) bool {
	address, err := url.Parse(text)
	if err != nil {
		return false
	}
	isHTTP := address.Scheme == "http" || address.Scheme == "https"
	return isHTTP && address.Hostname() != "" && (address.Port() == "" || isPort(address.Port()))
}

func isHostAndPort(text string) bool {
	host, port, err := net.SplitHostPort(text)
	isServiceName := port != "" && port[0] >= 'a' && port[0] <= 'z'
	return err == nil && host != "" && (isPort(port) || isServiceName)
}

// isBrokerList accepts a broker without a port, for which the Kafka client takes 9092.
func isBrokerList(text string) bool {
	brokers := strings.Fields(strings.ReplaceAll(text, ",", " "))
	return len(brokers) > 0 && !slices.ContainsFunc(brokers, func(broker string) bool {
		_, port, err := net.SplitHostPort(broker)
		return strings.Contains(broker, "/") || err == nil && !isPort(port)
	})
}

// hasPassword reports whether a text is a URL with a password in it.
func hasPassword(text string) bool {
	address, err := url.Parse(text)
	if err != nil {
		return false
	}
	_, has := address.User.Password()
	return has
}
