package s3

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/cenkalti/backoff/v5"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/internal/awsclient"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/sink/internal/stage"
)

// upload keeps the key across tries and restarts, so that a repeat replaces the object with itself.
func (s *Sink) upload(o *stage.Object, try stage.Try) error {
	var packed content
	err := retry.Forever(context.Background(), s.packing, func() (err error) {
		packed, err = s.packer.contentOf(s.stage, o)
		if err != nil && !budget.IsShortage(err) {
			return backoff.Permanent(err)
		}
		return err
	})
	if err != nil {
		return err
	}
	defer packed.release()
	if packed.key == "" {
		return nil
	}
	// S3 may refuse only this key, as under a policy for some prefixes.
	return try(func() error { return s.put(packed) }, awsclient.IsRefusal)
}

func (s *Sink) put(packed content) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	watchdog := time.AfterFunc(stallLimit, cancel)
	defer watchdog.Stop()
	err := s.buckets.InRegion(s.config.Bucket, "", func(region func(*s3.Options)) error {
		body := packed.open()
		defer body.Close()
		input := &s3.PutObjectInput{
			Bucket: &s.config.Bucket, Key: &packed.key, RequestPayer: s.buckets.Payer,
			Body: watched{body, watchdog}, ContentLength: &packed.size,
		}
		options := []func(*s3.Options){region}
		// A directory bucket takes no MD5.
		if !strings.HasSuffix(s.config.Bucket, "--x-s3") {
			input.ContentMD5 = &packed.md5
			// The signature covers the MD5, so it can do without another reading of the body.
			options = append(options, s3.WithAPIOptions(v4.SwapComputePayloadSHA256ForUnsignedPayloadMiddleware))
		}
		_, err := s.buckets.PutObject(ctx, input, options...)
		return err
	})
	if err != nil {
		const permissions = "s3:PutObject, and kms:GenerateDataKey for an encrypted bucket; or set requester_pays"
		return fmt.Errorf("bucket %s: %w", s.config.Bucket, awsclient.Advise(err, permissions))
	}
	return nil
}

// stallLimit is how long an upload may make no progress. It leaves time for the network's buffers to empty.
const stallLimit = 2 * awsclient.Patience

// watched puts off a watchdog for as long as it is read.
type watched struct {
	io.ReadSeeker
	watchdog *time.Timer
}

func (w watched) Read(p []byte) (int, error) {
	w.watchdog.Reset(stallLimit)
	return w.ReadSeeker.Read(p)
}
