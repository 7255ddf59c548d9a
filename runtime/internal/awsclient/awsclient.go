// Package awsclient has what S3's source and sink share.
package awsclient

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
)

// Load gives the SDK's configuration, with the ambient credentials. The callers retry, so that they can
// say what is wrong.
func Load(region, endpoint, roleARN string) (aws.Config, error) {
	var guessedRegion string
	if endpoint != "" {
		guessedRegion = "us-east-1"
	}
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.ResponseHeaderTimeout = time.Minute })
	loaded, err := config.LoadDefaultConfig(context.Background(),
		config.WithRegion(region), config.WithDefaultRegion(guessedRegion), config.WithBaseEndpoint(endpoint),
		config.WithHTTPClient(client), config.WithRetryMaxAttempts(1), config.WithLogger(logging.Nop{}),
		config.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired))
	if err == nil && loaded.Region == "" {
		err = errors.New("there is no AWS region: set region in the spec, or AWS_REGION")
	}
	if roleARN != "" {
		loaded.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(loaded), roleARN))
	}
	return loaded, err
}

// S3 gives a client. Other services than AWS seldom have a host name for each bucket.
func S3(loaded aws.Config) *s3.Client {
	return s3.NewFromConfig(loaded, func(options *s3.Options) { options.UsePathStyle = options.BaseEndpoint != nil })
}
