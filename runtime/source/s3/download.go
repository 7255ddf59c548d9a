package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/cenkalti/backoff/v5"

	"github.com/pipec-dev/pipec/runtime/internal/awsclient"
	"github.com/pipec-dev/pipec/runtime/retry"
)

// download reads exactly the content that a notification announced. If its connection breaks, as happens while a sink
// is stalled, it resumes with a range request.
type download struct {
	source *Source
	// Once there is a reply, object.etag is that reply's, so that a resumed download gets the same content.
	object
	// isVersionDenied says that the object is asked for without its version, and checked against that or its ETag.
	isVersionDenied bool
	body            io.ReadCloser
	cancel          context.CancelFunc
	offset          int64
	// reading ends when the program stops, after which nothing is retried.
	reading context.Context
}

// goneError says that an object will never be readable.
type goneError string

func (e goneError) Error() string { return "the object cannot be read: " + string(e) }

func isGone(err error) bool { return errors.As(err, new(goneError)) }

const (
	// maxTries bounds the attempts at an object, so that a forbidden one does not keep its reader.
	maxTries = 3
	// readPermissions completes "check that the credentials have".
	readPermissions = "s3:GetObject, kms:Decrypt for an encrypted object, and s3:ListBucket, without which a deleted object " +
		"looks forbidden; or set requester_pays"
)

func (d *download) Read(p []byte) (n int, err error) {
	if d.body != nil {
		n, err = d.readBody(p)
		if err == nil || errors.Is(err, io.EOF) {
			return n, err
		}
		retry.Note(d.source.fetching, err)
	}
	tries := 0
	failure := retry.Forever(d.reading, d.source.fetching, func() error {
		problem := d.open()
		if problem == nil {
			n, err = d.readBody(p)
			if err == nil || errors.Is(err, io.EOF) {
				return nil
			}
			problem = err
		}
		// Giving up halfway would repeat the events sent so far. So once an object is begun, only S3's refusals count as tries.
		if d.offset == 0 || awsclient.IsRefusal(problem) {
			tries++
		}
		if isGone(problem) || tries == maxTries {
			return backoff.Permanent(problem)
		}
		return problem
	})
	switch {
	case failure == nil:
		return n, err
	case isGone(failure):
		return 0, failure
	}
	// A request whose connection was closed fails with an io.EOF inside, which must not pass for the object's end.
	return 0, errors.New(failure.Error())
}

// readBody closes a body that has failed. It gives the error only if it has no bytes to give.
func (d *download) readBody(p []byte) (int, error) {
	watchdog := time.AfterFunc(awsclient.Patience, d.cancel)
	n, err := d.body.Read(p)
	watchdog.Stop()
	d.offset += int64(n)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	d.close()
	if n > 0 {
		return n, nil
	}
	return 0, fmt.Errorf("a download broke off, so check the network: %v", err) //nolint:errorlint // it must not pass for the end of an archive
}

func (d *download) open() error {
	reply, err := d.get()
	if awsclient.CodeOfS3(err) == "AccessDenied" && d.asksForVersion() {
		d.isVersionDenied = true
		reply, err = d.get()
		if awsclient.CodeOfS3(err) == "AccessDenied" {
			d.isVersionDenied = false // more is denied than the version, so the next try asks for it again
		}
	}
	if err != nil {
		return d.explain(err)
	}
	d.body = reply.Body
	// Some compatible stores ignore If-Match or Range.
	if !d.isAnnounced(reply) {
		d.close()
		return d.gone("it was overwritten")
	}
	if d.offset > 0 && reply.ContentRange == nil {
		d.close()
		return goneError("its download broke off, and the store cannot resume one")
	}
	if d.isVersionDenied {
		const advice = "objects that are overwritten before they are read will be lost: allow s3:GetObjectVersion"
		d.source.host.Warn("denied_versions", 1, advice, slog.String("bucket", d.bucket))
	}
	d.etag = bareETag(aws.ToString(reply.ETag))
	return nil
}

func (d *download) asksForVersion() bool { return d.version != "" && !d.isVersionDenied }

func (d *download) get() (reply *s3.GetObjectOutput, err error) {
	buckets := d.source.buckets
	input := &s3.GetObjectInput{Bucket: &d.bucket, Key: &d.key, RequestPayer: buckets.Payer}
	if d.offset > 0 {
		input.Range = new(fmt.Sprintf("bytes=%d-", d.offset))
	}
	if d.asksForVersion() {
		input.VersionId = &d.version
	} else if d.etag != "" {
		input.IfMatch = new(`"` + d.etag + `"`)
	}
	ctx, cancel := context.WithCancel(context.Background())
	d.cancel = cancel
	watchdog := time.AfterFunc(awsclient.Patience, cancel)
	defer watchdog.Stop()
	err = buckets.InRegion(d.bucket, d.region, func(region func(*s3.Options)) error {
		reply, err = buckets.GetObject(ctx, input, region)
		return err
	})
	if err != nil {
		cancel()
	}
	return reply, err
}

// isAnnounced reports whether a reply has the announced content, as far as the notification lets one tell.
func (d *download) isAnnounced(reply *s3.GetObjectOutput) bool {
	switch {
	case d.version != "" && d.version == aws.ToString(reply.VersionId):
		return true
	case d.etag != "" && reply.ETag != nil:
		return d.etag == bareETag(*reply.ETag)
	}
	return d.version == "" || d.asksForVersion() && reply.VersionId == nil
}

// bareETag gives an ETag as notifications have it.
func bareETag(etag string) string { return strings.Trim(strings.TrimPrefix(etag, "W/"), `"`) }

// explain gives a goneError if the object is at fault. All else may be the configuration's fault, and can be mended.
func (d *download) explain(err error) error {
	code := awsclient.CodeOfS3(err)
	switch code {
	case "NoSuchKey", "NoSuchVersion":
		return d.gone("it was deleted (" + code + ")")
	case "PreconditionFailed", "InvalidRange":
		return d.gone("it was overwritten (" + code + ")")
	case "InvalidObjectState":
		return goneError("it is archived (" + code + "): restore it, and announce it again")
	}
	return fmt.Errorf("bucket %s: %w", d.bucket, awsclient.Advise(err, readPermissions))
}

func (d *download) gone(cause string) error {
	switch {
	case d.isVersionDenied:
		return goneError(cause + ": allow s3:GetObjectVersion, and announce version " + d.version + " again")
	case d.version != "":
		return goneError(cause + ": check the bucket's lifecycle rules")
	}
	return goneError(cause + ": check the bucket's lifecycle rules, or turn on its versioning")
}

func (d *download) close() {
	if d.body != nil {
		_ = d.body.Close() // it was only read
		d.cancel()
		d.body = nil
	}
}

// withCertainKey settles which of two spellings is an object's key, by asking S3 for the announced content.
func (s *Source) withCertainKey(o object) (object, error) {
	if o.decodedKey == "" {
		return o, nil
	}
	decoded := o
	decoded.key = o.decodedKey
	for _, candidate := range []object{o, decoded} {
		probe := &download{source: s, object: candidate}
		err := probe.open()
		probe.close()
		if err == nil {
			return candidate, nil
		}
		if !isGone(err) && !awsclient.IsRefusal(err) {
			return o, err
		}
	}
	return o, nil // reading it will say what is wrong
}
