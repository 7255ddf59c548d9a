package standin

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/johannesboyne/gofakes3"
)

// BucketRules are the settings and policies of the bucket that gofakes3 lacks. The zero value allows everything.
type BucketRules struct {
	// Region, if not empty, is the only one that requests may be signed for.
	Region string
	// AccessKey, if not empty, is the only one that is allowed.
	AccessKey string
	// HasObjectLock refuses an upload without a checksum.
	HasObjectLock bool
	// RequesterPays refuses a request that does not agree to pay.
	RequesterPays bool
	// DeniesVersions and DeniesListing withhold s3:GetObjectVersion and s3:ListBucket.
	DeniesVersions, DeniesListing bool
	// IgnoresIfMatch serves an object whatever the header If-Match says, as some S3-compatible stores do.
	IgnoresIfMatch bool
	// HangsUp closes the connection of every request, without a reply.
	HangsUp bool
	// Refusals maps a prefix of keys to the error that every request for such a key gets.
	Refusals map[string]S3Error
}

// S3Error is a refusal of S3.
type S3Error struct {
	Status int
	Code   string
}

// AccessDenied is the refusal for any missing permission.
var AccessDenied = S3Error{http.StatusForbidden, "AccessDenied"}

// SetRules replaces the bucket's rules.
func (a *AWS) SetRules(rules BucketRules) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rules = rules
}

// HangUps counts the requests that got no reply because of BucketRules.HangsUp.
func (a *AWS) HangUps() int64 { return a.hangUps.Load() }

// underRules passes on to s3 only the requests that the bucket's rules allow.
func (a *AWS) underRules(s3 http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		rules := a.rules
		a.mu.Unlock()
		if rules.HangsUp {
			a.hangUps.Add(1)
			panic(http.ErrAbortHandler)
		}
		refusal := a.refusalOf(r, rules)
		if refusal.Status == 0 {
			s3.ServeHTTP(w, r)
			return
		}
		if refusal.Status == http.StatusMovedPermanently {
			w.Header().Set("X-Amz-Bucket-Region", rules.Region)
		}
		w.WriteHeader(refusal.Status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>refused by the stand-in</Message></Error>", refusal.Code)
	})
}

// refusalOf gives the zero S3Error for a request that may pass.
func (a *AWS) refusalOf(r *http.Request, rules BucketRules) S3Error {
	key := strings.TrimPrefix(r.URL.Path, "/"+Bucket+"/")
	for prefix, refusal := range rules.Refusals {
		if strings.HasPrefix(key, prefix) {
			return refusal
		}
	}
	signature := r.Header.Get("Authorization")
	hasChecksum := r.Header.Get("Content-MD5") != "" || r.Header.Get("X-Amz-Sdk-Checksum-Algorithm") != ""
	switch {
	case rules.Region != "" && !strings.Contains(signature, "/"+rules.Region+"/s3/"):
		return S3Error{http.StatusMovedPermanently, "PermanentRedirect"}
	case rules.AccessKey != "" && !strings.Contains(signature, "Credential="+rules.AccessKey+"/"),
		rules.RequesterPays && r.Header.Get("X-Amz-Request-Payer") != "requester",
		rules.DeniesVersions && r.URL.Query().Has("versionId"):
		return AccessDenied
	case r.Method == http.MethodPost:
		return S3Error{http.StatusMethodNotAllowed, "MethodNotAllowed"} // as for a call that is meant for STS
	case r.Method == http.MethodPut && rules.HasObjectLock && !hasChecksum:
		return S3Error{http.StatusBadRequest, "InvalidRequest"}
	case r.Method == http.MethodGet && !r.URL.Query().Has("versionId"):
		return a.refusalOfLatest(key, r.Header.Get("If-Match"), rules)
	}
	return S3Error{}
}

// refusalOfLatest judges a GET of an object's latest version. Like S3, it does not tell a client who may not list
// the bucket that a key is missing.
func (a *AWS) refusalOfLatest(key, ifMatch string, rules BucketRules) S3Error {
	latest, err := a.Objects.HeadObject(Bucket, key)
	switch {
	case gofakes3.HasErrorCode(err, gofakes3.ErrNoSuchKey) && rules.DeniesListing:
		return AccessDenied
	case err == nil && ifMatch != "" && !rules.IgnoresIfMatch && ifMatch != fmt.Sprintf(`"%x"`, latest.Hash):
		return S3Error{http.StatusPreconditionFailed, "PreconditionFailed"}
	}
	return S3Error{}
}
