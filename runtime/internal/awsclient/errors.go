package awsclient

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
)

// serviceOf names the service whose call failed first, since one call may need another for its credentials.
func serviceOf(err error) (service string) {
	for {
		call, isCall := errors.AsType[*smithy.OperationError](err)
		if !isCall {
			return service
		}
		service = call.ServiceID
		err = call.Err
	}
}

func codeOf(err error) string {
	cause, hasCode := errors.AsType[smithy.APIError](err)
	if !hasCode {
		return ""
	}
	return cause.ErrorCode()
}

// CodeOfS3 gives the code with which S3 has refused a call, such as "NoSuchKey", or "" for any other error.
func CodeOfS3(err error) string {
	if replyOfS3(err) == nil {
		return ""
	}
	return codeOf(err)
}

// IsRefusal reports whether S3 has answered with a status of 4xx.
func IsRefusal(err error) bool {
	reply := replyOfS3(err)
	return reply != nil && reply.HTTPStatusCode()/100 == http.StatusBadRequest/100
}

// Advise prefixes an error, unless it is nil, with what the user should check. permissions names the permissions that
// the call needs.
func Advise(err error, permissions string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("check %s: %w", suspects(err, permissions), err)
}

func suspects(err error, permissions string) string {
	if serviceOf(err) == sts.ServiceID {
		return "role_arn, the role's trust policy, and the address of STS (AWS_ENDPOINT_URL_STS)"
	}
	code := codeOf(err)
	switch code {
	case "AccessDenied", "AccessDeniedException", "Forbidden", "AllAccessDisabled":
		return "that the credentials have " + permissions
	case "InvalidAccessKeyId", "InvalidClientTokenId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken":
		return "the credentials"
	case "RequestTimeTooSkewed", "RequestExpired":
		return "this machine's clock"
	case "NoSuchBucket", "InvalidBucketName":
		return "the bucket's name, and endpoint"
	case "QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue", "InvalidAddress":
		return "queue_url and region"
	case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException":
		return "region and endpoint"
	case "SlowDown", "ServiceUnavailable", "InternalError", "RequestThrottled":
		return "the service's health and quotas"
	}
	switch {
	case strings.HasPrefix(strings.ToUpper(code), "KMS"):
		return "the KMS key and its policy"
	case IsRefusal(err):
		return "endpoint (http or https), region, the key, and what the bucket demands, such as a kind of encryption"
	case strings.Contains(err.Error(), "get identity"):
		return "that there are credentials: AWS_ACCESS_KEY_ID, a profile, or a role for this pod or machine"
	}
	return "endpoint, region and the network"
}
