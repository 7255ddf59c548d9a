// Package awsclient has what S3's source and sink share.
package awsclient

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/pipec-dev/pipec/runtime/internal/awsconfig"
)

// Patience is how long a service may be silent before a call is given up.
const Patience = time.Minute

// Settings are the keys of a connection to AWS.
type Settings struct {
	Region, Endpoint, RoleARN string
	RequesterPays             bool
}

// Load gives the SDK's configuration, with the ambient credentials. It turns off the SDK's retries: the callers retry
// themselves, so that they can show each error.
func (s Settings) Load() (aws.Config, error) { return s.load(Patience) }

func (s Settings) load(patience time.Duration) (aws.Config, error) {
	if s.Endpoint != "" && !strings.HasPrefix(s.Endpoint, "http://") && !strings.HasPrefix(s.Endpoint, "https://") {
		return aws.Config{}, errors.New("the endpoint must start with http:// or https://")
	}
	options := []func(*config.LoadOptions) error{
		config.WithRegion(s.Region),
		config.WithHTTPClient(httpClient(patience)),
		config.WithAPIOptions([]func(*middleware.Stack) error{limitCalls(patience)}),
		config.WithRetryMaxAttempts(1),
		config.WithLogger(logging.Nop{}),
		config.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired),
	}
	if s.Endpoint != "" {
		options = append(options, config.WithDefaultRegion("us-east-1"))
	}
	// The SDK's own credential providers call STS, and would prefer a base endpoint to AWS_ENDPOINT_URL_STS.
	if os.Getenv("AWS_ENDPOINT_URL_STS") == "" {
		options = append(options, config.WithBaseEndpoint(s.sharedEndpoint()))
	}
	loaded, err := awsconfig.Load(options...)
	if err != nil {
		return loaded, err
	}
	if loaded.Region == "" {
		return loaded, errors.New("there is no AWS region: set region in the spec, or AWS_REGION")
	}
	if s.RoleARN != "" {
		loaded.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(loaded), s.RoleARN))
	}
	return loaded, nil
}

// QueueEndpoint gives the address of SQS, or "" to leave that to the SDK.
func (s Settings) QueueEndpoint() string {
	return cmp.Or(os.Getenv("AWS_ENDPOINT_URL_SQS"), s.sharedEndpoint())
}

var hostOfAWS = regexp.MustCompile(`(?i)\.(amazonaws\.com(\.cn)?|amazonaws\.eu|api\.aws)\.?$`)

// sharedEndpoint gives the endpoint if SQS and STS may be there too. A compatible service has all at one
// address, while an address of AWS, such as a VPC endpoint, serves only S3.
func (s Settings) sharedEndpoint() string {
	address, err := url.Parse(s.Endpoint)
	if err == nil && hostOfAWS.MatchString(address.Hostname()) {
		return ""
	}
	return s.Endpoint
}

// httpClient gives a client that pings idle HTTP/2 connections. Without that, a call that times out would leave its
// dead connection in the pool for the next call.
func httpClient(patience time.Duration) *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.ResponseHeaderTimeout = patience
		t.HTTP2 = &http.HTTP2Config{SendPingTimeout: patience / 2, PingTimeout: patience / 4}
	})
}

// limitCalls gives long polls and the calls for credentials a time limit, which also covers a reply that stalls
// halfway. Every other call has a limit or a watchdog from its caller.
func limitCalls(limit time.Duration) func(*middleware.Stack) error {
	limited := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return next.HandleInitialize(ctx, in)
	}
	return func(call *middleware.Stack) error {
		switch call.ID() {
		case "AssumeRole", "AssumeRoleWithWebIdentity", "GetRoleCredentials", "ReceiveMessage", "CreateSession":
			return call.Initialize.Add(middleware.InitializeMiddlewareFunc("TimeLimit", limited), middleware.Before)
		}
		return nil
	}
}
