package hec

import (
	"encoding/json"
	"net/http"
)

// reply is the answer to a request, with Splunk's own codes and texts.
type reply struct {
	status       int
	Text         string         `json:"text"`
	Code         int            `json:"code"`
	InvalidEvent *int           `json:"invalid-event-number,omitempty"`
	AckID        *int64         `json:"ackId,omitempty"`
	Acks         map[int64]bool `json:"acks,omitzero"`
}

var (
	success       = reply{status: http.StatusOK, Text: "Success"}
	healthy       = reply{status: http.StatusOK, Text: "HEC is healthy", Code: 17}
	tokenRequired = reply{status: http.StatusUnauthorized, Text: "Token is required", Code: 2}
	badScheme     = reply{status: http.StatusUnauthorized, Text: "Invalid authorization", Code: 3}
	badToken      = reply{status: http.StatusForbidden, Text: "Invalid token", Code: 4}
	noData        = reply{status: http.StatusBadRequest, Text: "No data", Code: 5}
	badFormat     = reply{status: http.StatusBadRequest, Text: "Invalid data format", Code: 6}
	busy          = reply{status: http.StatusServiceUnavailable, Text: "Server is busy", Code: 9}
	noChannel     = reply{status: http.StatusBadRequest, Text: "Data channel is missing", Code: 10}
	badChannel    = reply{status: http.StatusBadRequest, Text: "Invalid data channel", Code: 11}
	noEvent       = reply{status: http.StatusBadRequest, Text: "Event field is required", Code: 12}
	blankEvent    = reply{status: http.StatusBadRequest, Text: "Event field cannot be blank", Code: 13}
	badFields     = reply{status: http.StatusBadRequest, Text: "Error in handling indexed fields", Code: 15}
	unhealthy     = reply{status: http.StatusServiceUnavailable, Text: "HEC is unhealthy, queues are full", Code: 18}
	notFound      = reply{status: http.StatusNotFound, Text: "The requested URL was not found on this server.", Code: 404}
	badMethod     = reply{status: http.StatusMethodNotAllowed, Text: notFound.Text, Code: notFound.Code}
)

var (
	contentType    = []string{"application/json; charset=UTF-8"}
	successText, _ = json.Marshal(success)
)

func (r reply) encode() []byte {
	if r.Code == success.Code && r.AckID == nil && r.Acks == nil {
		return successText
	}
	text, _ := json.Marshal(r) // it always encodes
	return text
}
