package sqlname_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/sqlname"
)

func TestANameStaysInsideItsQuotes(t *testing.T) {
	const want = "`a.b`.`\\`; \\\\\\x0Aé`"
	got := sqlname.Table("a.b", "`; \\\né")
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
