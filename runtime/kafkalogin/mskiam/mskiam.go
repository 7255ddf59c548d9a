// Package mskiam gives a Kafka login the AWS SDK's default credentials.
package mskiam

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"github.com/pipec-dev/pipec/runtime/internal/awsconfig"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/setting"
)

// renewEarly keeps a login from using credentials that are about to expire, since its session ends with them.
const renewEarly = 5 * time.Minute

// Complete sets the login's FetchAWSKeys, and returns the login.
func Complete(login *setting.SASL) *setting.SASL {
	load := sync.OnceValues(loadConfig)
	login.FetchAWSKeys = func(ctx context.Context) (setting.AWSKeys, error) {
		loaded, err := load()
		if err != nil {
			return setting.AWSKeys{}, fmt.Errorf("cannot read the AWS configuration, so check AWS_PROFILE and its files: %w", err)
		}
		keys, err := loaded.Credentials.Retrieve(ctx)
		if err != nil {
			return setting.AWSKeys{}, fmt.Errorf("no AWS credentials, so check the role of the pod or machine, or AWS_ACCESS_KEY_ID: %w", err)
		}
		return setting.AWSKeys{ID: keys.AccessKeyID, Secret: secret.New(keys.SecretAccessKey), SessionToken: secret.New(keys.SessionToken)}, nil
	}
	return login
}

func loadConfig() (aws.Config, error) {
	return awsconfig.Load(config.WithLogger(logging.Nop{}),
		config.WithCredentialsCacheOptions(func(cache *aws.CredentialsCacheOptions) { cache.ExpiryWindow = renewEarly }))
}
