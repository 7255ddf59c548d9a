// Package awsconfig loads the AWS SDK's configuration, with credentials that follow the profile's files.
//
// The SDK reads those files once. But tools that hand out temporary keys, and secrets that are mounted in a pod,
// replace the keys there while a program runs.
package awsconfig

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/pipec-dev/pipec/runtime/internal/reload"
)

// Load is config.LoadDefaultConfig, except that the credentials are resolved again when a profile file changes.
// Everything else, such as the region, keeps its first value.
func Load(options ...func(*config.LoadOptions) error) (aws.Config, error) {
	resolve := func(contents []string) (aws.Config, error) {
		if slices.Contains(contents, "") {
			// The file is probably being rewritten. The SDK would fall back to the machine's role.
			return aws.Config{}, errors.New("the file is empty")
		}
		return config.LoadDefaultConfig(context.Background(), options...)
	}
	latest, err := reload.New("the AWS profile", resolve, profileFiles()...)
	if err != nil {
		return aws.Config{}, err
	}
	loaded := latest.Get()
	loaded.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		return latest.Get().Credentials.Retrieve(ctx)
	})
	return loaded, nil
}

// profileFiles gives the paths of the SDK's two shared files, without those that are missing, unreadable or empty.
func profileFiles() (paths []string) {
	for _, path := range []string{
		cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename()),
		cmp.Or(os.Getenv("AWS_CONFIG_FILE"), config.DefaultSharedConfigFilename()),
	} {
		content, err := os.ReadFile(path)
		if err == nil && len(content) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}
