package s3

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzNotificationsNameWholeObjectsAlsoInsideSNS(f *testing.F) {
	f.Add(`{"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":"b"},"object":{"key":"a+b"}}}`)
	f.Add(`{"s3Bucket":"b","s3ObjectKey":["k",""]}`)
	f.Add(`{"Message":"{\"Event\":\"s3:TestEvent\"}","MessageAttributes":{"a":{"Value":"b"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		objects, ok := parseNotification(text, map[string]string{})
		if slices.ContainsFunc(objects, func(o object) bool { return !ok || o.bucket == "" || o.key == "" }) {
			t.Fatalf("%q gave %q, %v", text, objects, ok)
		} else if text == "" || !utf8.ValidString(text) {
			return
		}
		wrapped, _ := json.Marshal(map[string]string{"Message": text})
		if inside, insideOK := parseNotification(string(wrapped), map[string]string{}); insideOK != ok || !slices.Equal(inside, objects) {
			t.Fatalf("%q gave %q, and inside SNS %q", text, objects, inside)
		}
		asKey := fmt.Sprintf(`{"Records":[{"eventName":"ObjectCreated:Put","s3":{"bucket":{"name":"b"},"object":{"key":%q}}}]}`, url.QueryEscape(text))
		if named, _ := parseNotification(asKey, nil); !slices.Equal(named, []object{{bucket: "b", key: text}}) {
			t.Fatalf("the key %q became %q", text, named)
		}
	})
}
