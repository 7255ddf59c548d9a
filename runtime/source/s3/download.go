package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/cenkalti/backoff/v5"
)

// download reads an object. When its connection breaks, as one does behind a stalled sink, it goes on
// where it was.
type download struct {
	source *Source
	object
	body   io.ReadCloser
	cancel context.CancelFunc
	offset int64
	etag   *string
	// reading ends when the program stops, after which nothing is retried.
	reading context.Context
}

// goneError says that an object will never be readable.
type goneError string

func (e goneError) Error() string { return "the object cannot be read: " + string(e) }

const (
	// firstTries bounds the attempts to open an object, so that a forbidden one does not keep its reader.
	firstTries = 3
	silence    = time.Minute
)

func (d *download) Read(p []byte) (n int, err error) {
	tries := 0
	failure := d.source.component.Retry(d.reading, func() error {
		if tries++; d.body == nil {
			if err = d.open(); errors.As(err, new(goneError)) || err != nil && d.offset == 0 && tries == firstTries {
				return backoff.Permanent(err)
			} else if err != nil {
				return err
			}
		}
		watchdog := time.AfterFunc(silence, d.cancel)
		n, err = d.body.Read(p)
		watchdog.Stop()
		if d.offset += int64(n); err == nil || errors.Is(err, io.EOF) {
			return nil
		}
		if d.close(); n > 0 {
			err = nil
		}
		return err
	})
	if failure != nil {
		return 0, failure
	}
	return n, err
}

func (d *download) open() error {
	input := &s3.GetObjectInput{Bucket: &d.bucket, Key: &d.key, IfMatch: d.etag}
	if d.offset > 0 {
		input.Range = new(fmt.Sprintf("bytes=%d-", d.offset))
	}
	if d.version != "" && d.version != "null" {
		input.VersionId = &d.version
	}
	var ctx context.Context
	ctx, d.cancel = context.WithCancel(context.Background())
	reply, err := d.source.objects.GetObject(ctx, input, func(options *s3.Options) {
		if d.region != "" && options.BaseEndpoint == nil {
			options.Region = d.region
		}
	})
	if err == nil {
		d.body, d.etag = reply.Body, reply.ETag
		return nil
	}
	d.cancel()
	cause, _ := errors.AsType[smithy.APIError](err)
	switch {
	case cause != nil && slices.Contains([]string{"NoSuchKey", "NoSuchVersion", "NoSuchBucket", "PreconditionFailed", "InvalidObjectState", "InvalidRange"}, cause.ErrorCode()):
		return goneError(cause.ErrorCode())
	case cause != nil && cause.ErrorCode() == "AccessDenied" && d.version != "":
		d.version = "" // asking for a version takes a permission of its own
	}
	return fmt.Errorf("bucket %s: %w", d.bucket, err)
}

func (d *download) close() {
	if d.body != nil {
		_ = d.body.Close() // it was only read
		d.cancel()
		d.body = nil
	}
}
