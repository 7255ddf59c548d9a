package grpcwire

import (
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

func TestGRPCsOwnLibraryReadsAStatus(t *testing.T) {
	read := status.New(codes.OK, "").Proto()
	err := proto.Unmarshal(Status{Code: Unavailable, Message: "busy", RetryAfter: 2 * time.Second}.Proto(), read)
	if err != nil || codes.Code(read.GetCode()) != codes.Unavailable || read.GetMessage() != "busy" || len(read.GetDetails()) != 1 {
		t.Fatalf("got %v, %v", read, err)
	}
	detail := read.GetDetails()[0]
	if detail.MessageName() != "google.rpc.RetryInfo" || string(detail.GetValue()) != "\x0a\x02\x08\x02" {
		t.Errorf("the detail is %v", detail)
	}
}
