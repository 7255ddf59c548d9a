// Package googleclient has what Pub/Sub's source and sink share.
package googleclient

import (
	"context"
	"fmt"

	"cloud.google.com/go/pubsub/v2"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/googleauth"
	"github.com/pipec-dev/pipec/runtime/secret"
)

var advice = map[codes.Code]string{
	codes.NotFound:           "check project, and that the topic or the subscription exists",
	codes.PermissionDenied:   "check that the account has roles/pubsub.publisher on the topic, or roles/pubsub.subscriber on the subscription",
	codes.Unauthenticated:    "check credentials, and the machine's clock",
	codes.ResourceExhausted:  "check the project's Pub/Sub quota",
	codes.FailedPrecondition: "check the topic's encryption key and storage policy, and that the subscription is attached and pulls",
	codes.Unavailable:        "check the way to pubsub.googleapis.com",
}

// Explain adds what to check to an error of the service.
func Explain(err error) error {
	check := advice[status.Code(err)]
	if check == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, check)
}

// PubSub gives a client. The library retries by itself in silence, so failed calls become the component's trouble.
func PubSub(c *driver.Host, project string, key secret.Secret) (*pubsub.Client, error) {
	note := func(err error) error {
		code := status.Code(err)
		if err != nil && code != codes.Canceled && code != codes.InvalidArgument {
			c.Trouble(Explain(err))
		}
		return err
	}
	options := []option.ClientOption{
		option.WithTelemetryDisabled(),
		option.WithGRPCDialOption(grpc.WithChainUnaryInterceptor(
			func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, call grpc.UnaryInvoker, options ...grpc.CallOption) error {
				return note(call(ctx, method, request, reply, conn, options...))
			})),
		option.WithGRPCDialOption(grpc.WithChainStreamInterceptor(
			func(ctx context.Context, kind *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
				stream, err := open(ctx, kind, conn, method, options...)
				return stream, note(err)
			})),
	}
	if key.Reveal() != "" {
		tokens, err := googleauth.Tokens(key)
		if err != nil {
			return nil, err
		}
		options = append(options, option.WithTokenSource(tokens))
	}
	client, err := pubsub.NewClient(context.Background(), project, options...)
	if err != nil {
		return nil, fmt.Errorf("%w (set credentials, or PUBSUB_EMULATOR_HOST for a stand-in)", err)
	}
	return client, nil
}
