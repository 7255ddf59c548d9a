package address_test

import (
	"testing"

	"github.com/pipec-dev/pipec/compiler/address"
)

func TestForms(t *testing.T) {
	for _, test := range []struct {
		key, text string
		isValid   bool
	}{
		{"url", "https://logs.example.com", true},
		{"url", "HTTP://[::1]:8088/path?a=b", true},
		{"url", "logs.example.com:8088", false},
		{"url", "https://:8088", false},
		{"url", "https://logs:80880", false},
		{"url", "https://logs ", false},
		{"url", "http://https://logs", false},
		{"url", "http://a..b", false},
		{"url", "http://127.0.0.256", false},
		{"url", "http://my_service.münchen.example.", true},
		{"address", "local host:514", false},
		{"endpoint", "s3://bucket", false},
		{"address", "logs:514", true},
		{"address", "logs:syslog", true},
		{"address", "logs", false},
		{"address", "tcp://logs:514", false},
		{"brokers", "a:9092, b", true},
		{"brokers", "PLAINTEXT://a:9092", false},
		{"brokers", "a:0", false},
	} {
		if address.Forms[test.key].IsValid(test.text) != test.isValid {
			t.Errorf("%s %q: the validity should be %v", test.key, test.text, test.isValid)
		}
	}
}

func TestOnlyAPasswordCountsAsOne(t *testing.T) {
	for text, want := range map[string]bool{"https://kim:pw@host": true, "https://kim@host": false, "kim:pw": false, "%": false} {
		if address.HasPassword(text) != want {
			t.Errorf("%q should give %v", text, want)
		}
	}
}
