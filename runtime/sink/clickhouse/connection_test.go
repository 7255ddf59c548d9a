package clickhouse

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/internal/standin"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/template"
)

// errDeadLetter is the outcome of an attempt that has made a dead letter.
var errDeadLetter = errors.New("dead letter")

// connect gives a function that makes one attempt at an event, against a server.
func connect(t *testing.T, serve http.HandlerFunc) func(json string) error {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	sink := New(Config{URL: server.URL, Database: "a`b", Table: "c.d"})
	err := sink.Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	var letter error
	write := sink.Connect(&driver.Output{
		Evaluator: template.Evaluator{Workspace: &event.Workspace{}, Reject: func(*event.Event, string) { letter = errDeadLetter }},
		Accept:    func(*event.Event) {},
		Answered:  func() {},
	})
	return func(json string) error {
		letter = nil
		err := write(t.Context(), []event.Event{{JSON: json}})
		return errors.Join(err, letter)
	}
}

func TestOnlyARetryHasTheSameToken(t *testing.T) {
	t.Parallel()
	type insert struct{ token, body string }
	inserts, statuses := make(chan insert, 1), make(chan int, 1)
	write := connect(t, func(w http.ResponseWriter, r *http.Request) {
		wasQuestion := standin.DescribeClickHouse(w, r, "n Int8")
		if wasQuestion {
			return
		}
		body, _ := io.ReadAll(r.Body)
		inserts <- insert{r.URL.Query().Get(tokenSetting), string(body)}
		w.WriteHeader(<-statuses)
	})
	attempt := func(json string, status int) insert {
		statuses <- status
		err := write(json)
		if (err == nil) != (status == http.StatusOK) {
			t.Fatalf("status %d gave %v", status, err)
		}
		return <-inserts
	}
	other := attempt(`{"n":2}`, http.StatusBadGateway)
	first := attempt(`{"n":1}`, http.StatusBadGateway)
	retry := attempt(`{"n":1}`, http.StatusOK)
	twin := attempt(`{"n":1}`, http.StatusOK)
	if retry != first || twin.token == first.token || other.token == first.token {
		t.Errorf("other %q, first %q, retry %q, twin %q", other, first, retry, twin)
	}
}

func TestAServerWithoutTokensDoesNotDeduplicate(t *testing.T) {
	t.Parallel()
	inserts := make(chan url.Values, 1)
	write := connect(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.RawQuery, "system.settings") {
			fmt.Fprint(w, `{"data":[["insert_deduplicate"],["max_threads"]]}`)
			return
		}
		wasQuestion := standin.DescribeClickHouse(w, r, "n Int8")
		if !wasQuestion {
			inserts <- r.URL.Query()
		}
	})
	err := write(`{"n":1}`)
	if err != nil {
		t.Fatal(err)
	}
	got := <-inserts
	want := url.Values{"insert_deduplicate": {"0"}, "wait_end_of_query": {"1"}, "query": {"INSERT INTO `a\\`b`.`c.d` FORMAT JSONEachRow"}}
	if got.Encode() != want.Encode() {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRepliesToAnInsert(t *testing.T) {
	items := []post.Item{{Text: []byte(`{"a":"secret"}`)}}
	for _, c := range []struct {
		status     int
		body, want string
		blamesRow  bool
	}{
		{200, "__exception__\nCode: 241. DB::Exception: secret", "out of memory", false},
		{200, "<html>secret</html>", "not ClickHouse's", false},
		{404, "Code: 60, e.displayText() = DB::Exception: secret", "does not exist", false},
		{500, "Code: 252. DB::Exception: Too many parts (3000)", "too many parts", false},
		{400, "Code: 62. DB::Exception: Syntax error: secret", "error 62", false},
		{500, "Code: 6. DB::Exception: secret: while pushing to view v", "materialized view", false},
		{500, "Code: 252. DB::Exception: Too many partitions for single INSERT block", "partitions", true},
		{400, "Code: 117. DB::Exception: secret: (while reading the value of key a): (at row 1)", `in the column "a"`, true},
		{400, "Code: 117. DB::Exception: (while reading the value of key secret): (at row 1)", "INCORRECT_DATA", true},
		{500, "Code: 469. DB::Exception: Constraint: secret Code: 60. ", "VIOLATED_CONSTRAINT", true},
	} {
		err := insertFailure(post.Reply{Status: c.status, Body: []byte(c.body)}, items, fields{"a": {}})
		text := fmt.Sprint(err)
		if !strings.Contains(text, c.want) || strings.Contains(text, "secret") || driver.IsRefusal(err) != c.blamesRow {
			t.Errorf("%s: got %#v", c.body, err)
		}
	}
}

func TestAFailedQuestionBlamesNoEvent(t *testing.T) {
	for _, reply := range []post.Reply{
		{Status: 200},
		{Status: 400, Body: []byte("Port 9000 is for clickhouse-client program")},
		{Status: 200, Body: []byte(`{"data":[["a","Int8",""]],"exception":"Code: 27. DB::Exception"}`)},
		{Status: 200, Body: []byte(`{"data":[["a","Int8",""],Code: 27. DB::Exception`)},
	} {
		_, err := rowsOf(reply)
		if err == nil || driver.IsRefusal(err) {
			t.Errorf("%s: got %#v", reply.Body, err)
		}
	}
}

func TestAViewsFailureIsRetriedOnlyWhereThatStoresNothingTwice(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		engine    string
		code      int
		isRetried bool
	}{
		{"ReplicatedMergeTree", codeTooManyParts, true},
		{"MergeTree SETTINGS non_replicated_deduplication_window = 1000", codeTooManyParts, true},
		{"MergeTree", codeTooManyParts, false},
		{"ReplicatedMergeTree", 6, false},
	} {
		write := connect(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.RawQuery, "SHOW+CREATE") {
				fmt.Fprintf(w, `{"data":[["CREATE TABLE t ENGINE = %s"]]}`, c.engine)
				return
			}
			wasQuestion := standin.DescribeClickHouse(w, r, "n Int8")
			if !wasQuestion {
				fmt.Fprintf(w, "Code: %d. DB::Exception: while pushing to view v", c.code)
			}
		})
		err := write(`{"n":1}`)
		isLetter := errors.Is(err, errDeadLetter)
		if err == nil || driver.IsRefusal(err) || isLetter == c.isRetried {
			t.Errorf("code %d with %s: got %v", c.code, c.engine, err)
		}
	}
}
