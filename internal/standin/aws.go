package standin

import (
	"crypto/md5"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// Bucket is the one bucket of the stand-in.
const Bucket = "logs"

// AWS is S3 and SQS behind one endpoint. It takes any credentials.
type AWS struct {
	*Listener
	*SQS
	Objects *s3mem.Backend
	server  *http.Server
	hangUps atomic.Int64

	mu    sync.Mutex
	rules BucketRules
}

// StartAWS serves Bucket, and any queue. visibility is how long a received message is hidden by default.
func StartAWS(listener *Listener, visibility time.Duration) (*AWS, error) {
	a := &AWS{Listener: listener, SQS: newSQS(visibility), Objects: s3mem.New()}
	s3 := a.underRules(gofakes3.New(a.Objects).Server())
	route := func(w http.ResponseWriter, r *http.Request) {
		action, isSQS := strings.CutPrefix(r.Header.Get("X-Amz-Target"), "AmazonSQS.")
		if isSQS {
			a.serve(w, r, action)
		} else {
			s3.ServeHTTP(w, r)
		}
	}
	a.server = &http.Server{Handler: http.HandlerFunc(route)}
	go func() { _ = a.server.Serve(listener) }() // it ends with Stop
	err := a.Objects.CreateBucket(Bucket)
	return a, err
}

// Stop ends the server.
func (a *AWS) Stop() { _ = a.server.Close() }

// Put stores an object.
func (a *AWS) Put(key, content string) error {
	_, err := a.PutAnnounced(key, content)
	return err
}

// Notification gives S3's own message about a new object, with no version and no ETag.
func Notification(key string) string { return NotificationOf(key, "", "") }

// NotificationOf gives S3's own message about one version of an object.
func NotificationOf(key, version, etag string) string {
	const form = `{"Records":[{"eventVersion":"2.1","eventName":"ObjectCreated:Put","s3":{"bucket":{"name":%q},"object":{"key":%q,"versionId":%q,"eTag":%q}}}]}`
	return fmt.Sprintf(form, Bucket, url.QueryEscape(key), version, etag)
}

// PutAnnounced stores an object, and gives S3's own message about it, with its ETag and any version.
func (a *AWS) PutAnnounced(key, content string) (notification string, err error) {
	result, err := a.Objects.PutObject(Bucket, key, map[string]string{}, strings.NewReader(content), int64(len(content)), nil)
	etag := fmt.Sprintf("%x", md5.Sum([]byte(content)))
	return NotificationOf(key, string(result.VersionID), etag), err
}

// KeepVersions turns on the bucket's versioning.
func (a *AWS) KeepVersions() error {
	return a.Objects.SetVersioningConfiguration(Bucket, gofakes3.VersioningConfiguration{Status: gofakes3.VersioningEnabled})
}

// Contents gives every object, by its key.
func (a *AWS) Contents() (map[string]string, error) {
	listing, err := a.Objects.ListBucket(Bucket, &gofakes3.Prefix{}, gofakes3.ListBucketPage{})
	if err != nil {
		return nil, err
	}
	contents := map[string]string{}
	for _, entry := range listing.Contents {
		object, err := a.Objects.GetObject(Bucket, entry.Key, nil)
		if err != nil {
			return nil, err
		}
		content, _ := io.ReadAll(object.Contents) // it is in memory
		contents[entry.Key] = string(content)
	}
	return contents, nil
}
