// Package awssign signs a sink's requests with Signature Version 4, as Amazon OpenSearch Service wants:
// https://docs.aws.amazon.com/opensearch-service/latest/developerguide/serverless-clients.html#serverless-signing.
package awssign

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"sync"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/pipec-dev/pipec/runtime/internal/awsclient"
	"github.com/pipec-dev/pipec/runtime/setting"
)

// Complete sets the credentials' Sign, and returns them.
func Complete(auth *setting.Auth) *setting.Auth {
	load := sync.OnceValues(awsclient.Settings{Region: auth.AWS.Region, RoleARN: auth.AWS.RoleARN}.Load)
	service := cmp.Or(auth.AWS.Service, "es")
	signer := v4.NewSigner()
	auth.Sign = func(request *http.Request, body []byte) error {
		loaded, err := load()
		if err != nil {
			return fmt.Errorf("check auth.aws and the AWS configuration, and restart: %w", err)
		}
		keys, err := loaded.Credentials.Retrieve(request.Context())
		if err != nil {
			return fmt.Errorf("no AWS credentials, so check the role of the pod or machine, or AWS_ACCESS_KEY_ID: %w", err)
		}
		sum := sha256.Sum256(body)
		digest := hex.EncodeToString(sum[:])
		request.Header.Set("X-Amz-Content-Sha256", digest)
		// A serverless collection refuses a signature that covers Content-Length. The copy shares the header and the URL.
		unsized := *request
		unsized.ContentLength = 0
		return signer.SignHTTP(request.Context(), keys, &unsized, digest, service, loaded.Region, time.Now())
	}
	return auth
}
