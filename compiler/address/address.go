// Package address checks the settings of drivers that hold the address of another server.
package address

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Form is how an address must be written.
type Form struct {
	IsValid func(text string) bool
	// Description and Example are for messages.
	Description, Example string
}

var urlForm = Form{isHTTPURL, "a URL with http:// or https://, a host, and no port over 65535", "https://HOST:PORT"}

// Forms has the form of each key of a driver that holds an address. queue_url is not among them: it is only sent
// to SQS, which may take a bare name too.
var Forms = map[string]Form{
	"url": urlForm, "token_url": urlForm, "endpoint": urlForm,
	"address": {isHostAndPort, "a host and a port up to 65535", "HOST:PORT"},
	"brokers": {isBrokerList, "a host or a list of hosts, with ports up to 65535", "HOST:PORT"},
}

func isPort(text string) bool {
	number, err := strconv.ParseUint(text, 10, 16)
	return err == nil && number > 0
}

var (
	hostName    = regexp.MustCompile(`^[^\s,./]+(\.[^\s,./]+)*\.?$`)
	fourNumbers = regexp.MustCompile(`^\d+(\.\d+){3}$`)
)

func isHost(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || hostName.MatchString(text) && !fourNumbers.MatchString(text)
}

func isHTTPURL(text string) bool {
	address, err := url.Parse(text)
	if err != nil {
		return false
	}
	isHTTP := address.Scheme == "http" || address.Scheme == "https"
	hasSecondScheme := strings.HasSuffix(address.Host, ":") && strings.HasPrefix(address.Path, "//")
	return isHTTP && !hasSecondScheme && isHost(address.Hostname()) && (address.Port() == "" || isPort(address.Port()))
}

func isHostAndPort(text string) bool {
	host, port, err := net.SplitHostPort(text)
	isServiceName := port != "" && port[0] >= 'a' && port[0] <= 'z'
	return err == nil && isHost(host) && (isPort(port) || isServiceName)
}

// isBrokerList accepts a broker without a port, for which the Kafka client takes 9092.
func isBrokerList(text string) bool {
	brokers := strings.Fields(strings.ReplaceAll(text, ",", " "))
	return len(brokers) > 0 && !slices.ContainsFunc(brokers, func(broker string) bool {
		_, port, err := net.SplitHostPort(broker)
		return strings.Contains(broker, "/") || err == nil && !isPort(port)
	})
}

// HasPassword reports whether a text is a URL with a password in it.
func HasPassword(text string) bool {
	address, err := url.Parse(text)
	if err != nil {
		return false
	}
	_, has := address.User.Password()
	return has
}
