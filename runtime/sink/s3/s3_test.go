package s3

import (
	"strings"
	"testing"
)

func TestALongFolderNameIsRefusedOnlyForOtherStores(t *testing.T) {
	aws, other := New(Config{}), New(Config{Endpoint: "http://127.0.0.1:9000"})
	longest := "logs/" + strings.Repeat("x", maxSegment)
	if other.objection(longest+"/") != "" || aws.objection(longest+"x/") != "" {
		t.Error("a name that the store takes is refused")
	}
	if other.objection(longest+"x/") == "" {
		t.Error("a name that would hold up the sink for ever is taken")
	}
}
