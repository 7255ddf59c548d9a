package clickhouse

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

const (
	loginAdvice = "check username and password"
	portAdvice  = "check that the URL has the port of ClickHouse's HTTP interface, which is 8123, or 8443 with https://"
)

// exceptionStart finds an exception, also one that follows a status of 200 and a part of the result. The rest of its
// text may quote a row, so only the code is ever shown.
var exceptionStart = regexp.MustCompile(`Code: (\d{1,5})[.,] `)

const codeTooManyParts = 252

// rowFaults has the names of the codes that blame a row, as errorCodeToName gives them.
var rowFaults = map[int]string{
	6: "CANNOT_PARSE_TEXT", 25: "CANNOT_PARSE_ESCAPE_SEQUENCE", 26: "CANNOT_PARSE_QUOTED_STRING",
	27: "CANNOT_PARSE_INPUT_ASSERTION_FAILED", 36: "BAD_ARGUMENTS", 38: "CANNOT_PARSE_DATE", 41: "CANNOT_PARSE_DATETIME",
	53: "TYPE_MISMATCH", 69: "ARGUMENT_OUT_OF_BOUND", 70: "CANNOT_CONVERT_TYPE", 72: "CANNOT_PARSE_NUMBER",
	117: "INCORRECT_DATA", 128: "TOO_LARGE_ARRAY_SIZE", 130: "CANNOT_READ_ARRAY_FROM_TEXT", 131: "TOO_LARGE_STRING_SIZE",
	153: "ILLEGAL_DIVISION", 190: "SIZES_OF_ARRAYS_DONT_MATCH", 306: "TOO_DEEP_RECURSION",
	321: "VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE", 349: "CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN", 376: "CANNOT_PARSE_UUID",
	395: "FUNCTION_THROW_IF_VALUE_IS_NON_ZERO", 407: "DECIMAL_OVERFLOW", 441: "CANNOT_PARSE_DOMAIN_VALUE_FROM_STRING",
	467: "CANNOT_PARSE_BOOL", 469: "VIOLATED_CONSTRAINT", 675: "CANNOT_PARSE_IPV4", 676: "CANNOT_PARSE_IPV6",
	691: "UNKNOWN_ELEMENT_OF_ENUM",
}

func adviceFor(code int) string {
	switch code {
	case 60:
		return "the table does not exist: check database and table, or create the one that `pipec explain SPEC NAME --ddl` prints"
	case 81:
		return "the database does not exist: create it, or check database"
	case 192, 193, 194, 195, 516:
		return loginAdvice
	case 164, 452, 497:
		return "check that the user may insert into the table, and may change settings"
	case 241:
		return "the server is out of memory"
	case 242:
		return "the table is read-only: check its replica and Keeper"
	case 243:
		return "the server's disk is full"
	case codeTooManyParts:
		return "too many parts: the server's merges are behind, so check its load and the table's PARTITION BY"
	}
	return "look the code up in the server's log"
}

func exceptionCode(body []byte) (code int, isException bool) {
	match := exceptionStart.FindSubmatch(body)
	if match == nil {
		return 0, false
	}
	code, err := strconv.Atoi(string(match[1]))
	return code, err == nil
}

func serverFault(code int) error { return fmt.Errorf("ClickHouse error %d: %s", code, adviceFor(code)) }

func foreignReply(reply post.Reply) error {
	return fmt.Errorf("HTTP %d, but the reply is not ClickHouse's: %s", reply.Status, portAdvice)
}

// rowsOf reads a reply in JSONCompact. Its error is never a driver.Refusal, since no event was sent.
func rowsOf(reply post.Reply) ([][]string, error) {
	var result struct {
		Data      [][]string
		Exception string
	}
	err := json.Unmarshal(reply.Body, &result)
	if err == nil && reply.IsSuccess() && result.Exception == "" && len(result.Data) > 0 {
		return result.Data, nil
	}
	code, isException := exceptionCode(reply.Body)
	if isException {
		return nil, serverFault(code)
	}
	err = reply.Misconfiguration(nil)
	if err != nil {
		return nil, err
	}
	err = reply.Err()
	if err == nil || driver.IsRefusal(err) {
		return nil, foreignReply(reply)
	}
	return nil, err
}

// insertFailure reads the body of an insert's reply. It gives nil if the status tells all.
func insertFailure(reply post.Reply, items []post.Item, columns fields) error {
	code, isException := exceptionCode(reply.Body)
	// An exception may quote a row, so a phrase that is also in a row proves nothing.
	says := func(phrase string) bool {
		isInRow := func(item post.Item) bool { return bytes.Contains(item.Text, []byte(phrase)) }
		return bytes.Contains(reply.Body, []byte(phrase)) && !slices.ContainsFunc(items, isInRow)
	}
	switch {
	case !isException && reply.IsSuccess() && len(bytes.TrimSpace(reply.Body)) > 0:
		return foreignReply(reply)
	case !isException:
		return nil
	case says("while pushing to view"):
		// The table may have the rows by now, and a search for the bad one would insert them again under other tokens.
		return viewFailure{code: code}
	case code == codeTooManyParts && bytes.Contains(reply.Body, []byte("Too many partitions")):
		return driver.Refusal("ClickHouse refuses an insert into so many partitions")
	case rowFaults[code] != "":
		return driver.Refusal(fmt.Sprintf("ClickHouse refuses it with code %d, %s%s", code, rowFaults[code], blamedColumn(reply.Body, columns)))
	}
	return serverFault(code)
}

var blamedKey = regexp.MustCompile(`\(while read(?:ing)? the value of key (.+?)\):`)

// blamedColumn gives the end of a reason, if an exception names one of the columns. Any other name may be a row's text.
func blamedColumn(exception []byte, columns fields) string {
	match := blamedKey.FindSubmatch(exception)
	if match == nil || columns[string(match[1])] == nil {
		return ""
	}
	return fmt.Sprintf(", in the column %q", match[1])
}
