package s3

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"
)

// object is what a notification announces. All but bucket and key may be empty.
type object struct {
	bucket, key, version, etag, region string
	// decodedKey is the other spelling of a key that may or may not be URL-encoded.
	decodedKey string
}

// notification has the fields of every form.
type notification struct {
	// S3's own.
	Records []struct {
		EventName, AWSRegion string
		S3                   announcement
	}
	Event string
	// SNS wraps any other form.
	Message           *string
	MessageAttributes map[string]struct{ Value string }
	// EventBridge's.
	Source, Region string
	DetailType     string `json:"detail-type"`
	Detail         announcement
	// CloudTrail's own.
	S3Bucket    string
	S3ObjectKey []string
}

type announcement struct {
	Bucket struct{ Name string }
	Object struct {
		Key, VersionID, ETag string
		BridgedVersionID     string `json:"version-id"`
	}
}

func (a announcement) object(key, region string) object {
	o := object{bucket: a.Bucket.Name, key: key, etag: bareETag(a.Object.ETag), region: region}
	o.version = cmp.Or(a.Object.VersionID, a.Object.BridgedVersionID)
	if o.version == "null" {
		o.version = "" // every write without versioning has this one
	}
	return o
}

// bridged gives the object of an EventBridge notice. AWS does not say whether its key is URL-encoded, and AWS's
// own readers differ, so a key that could be gets both spellings.
func (a announcement) bridged(region string) object {
	o := a.object(a.Object.Key, region)
	decoded, err := url.QueryUnescape(o.key)
	if err == nil && decoded != o.key {
		o.decodedKey = decoded
	}
	return o
}

// parseNotification gives the new objects in a message's body, and adds the attributes that SNS has
// wrapped. It reports false for what is no notification.
func parseNotification(body string, attributes map[string]string) (objects []object, ok bool) {
	var n notification
	err := json.Unmarshal([]byte(body), &n)
	if err != nil {
		return nil, body == "CloudTrail validation message."
	}
	switch {
	case n.Message != nil:
		for name, attribute := range n.MessageAttributes {
			attributes[name] = cmp.Or(attributes[name], attribute.Value)
		}
		return parseNotification(*n.Message, attributes)
	case n.Records != nil:
		for _, record := range n.Records {
			key, err := url.QueryUnescape(record.S3.Object.Key)
			if err != nil || record.S3.Bucket.Name == "" {
				return nil, false
			}
			if strings.HasPrefix(strings.TrimPrefix(record.EventName, "s3:"), "ObjectCreated") {
				objects = append(objects, record.S3.object(key, record.AWSRegion))
			}
		}
	case n.Source == "aws.s3" && n.DetailType == "Object Created":
		objects = append(objects, n.Detail.bridged(n.Region))
	case n.S3Bucket != "":
		for _, key := range n.S3ObjectKey {
			objects = append(objects, object{bucket: n.S3Bucket, key: key})
		}
	default:
		return nil, n.Event == "s3:TestEvent" || n.Source == "aws.s3" && strings.HasPrefix(n.DetailType, "Object ")
	}
	for _, o := range objects {
		if o.bucket == "" || o.key == "" {
			return nil, false
		}
	}
	return objects, true
}
