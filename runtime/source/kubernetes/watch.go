package kubernetes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

const (
	// answerTime is how long a list may take, and how long a watch may outlast its time.
	answerTime = 30 * time.Second
	// A watch lasts between watchTime and twice that, so that the nodes do not all come back at once.
	watchTime = 5 * time.Minute
	// leastPause is the least time between two attempts.
	leastPause = 500 * time.Millisecond
)

// watch keeps the pods up to date: it lists them once, and then follows their changes.
type watch struct {
	api     *client
	pods    *pods
	trouble *telemetry.Component
	// version is the resource version up to which the changes are known. It is empty if a list is needed.
	version string
}

func (w *watch) run(ctx context.Context) {
	pauses := retry.NewPauses()
	for {
		began := time.Now()
		err := w.attempt(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > answerTime {
			pauses.Reset()
		}
		refused, isRefused := errors.AsType[*refusal](err)
		// 410 says that the version is too old, and 504 that it is too new, as after a restore of the cluster.
		if isRefused && (refused.Code == http.StatusGone || refused.Code == http.StatusGatewayTimeout) {
			w.version = ""
		}
		isRoutine := err == nil || isRefused && refused.Code == http.StatusGone
		if !isRoutine {
			retry.Note(w.trouble, err)
		}
		w.pause(ctx, pauses.NextBackOff())
	}
}

// pause ends early if lines wait for a pod's description.
func (w *watch) pause(ctx context.Context, length time.Duration) {
	_ = retry.Sleep(ctx, leastPause) // the select sees the end of ctx too
	select {
	case <-time.After(length - leastPause):
	case <-w.pods.missed:
	case <-ctx.Done():
	}
}

func (w *watch) attempt(ctx context.Context) error {
	if w.version == "" {
		// Version 0 lets the server answer from its cache. The watch brings whatever that lacks.
		err := w.api.get(ctx, "PartialObjectMetadataList", url.Values{"resourceVersion": {"0"}}, answerTime, w.readList)
		w.pods.trust()
		if err != nil {
			return err
		}
	}
	length := watchTime + rand.N(watchTime)
	query := url.Values{
		"watch": {"true"}, "allowWatchBookmarks": {"true"}, "resourceVersion": {w.version},
		"timeoutSeconds": {strconv.Itoa(int(length.Seconds()))},
	}
	return w.api.get(ctx, "PartialObjectMetadata", query, length+answerTime, w.readChanges)
}

func (w *watch) readList(body *json.Decoder) error {
	var list struct {
		object
		Items []object `json:"items"`
	}
	err := body.Decode(&list)
	if err != nil {
		return fmt.Errorf("reading the list of pods: %w", err)
	}
	if list.Metadata.ResourceVersion == "" {
		return errors.New("the answer is no list of pods: check api.url")
	}
	w.pods.replace(list.Items)
	w.pods.hasListed.Store(true)
	w.version = list.Metadata.ResourceVersion
	return nil
}

func (w *watch) readChanges(body *json.Decoder) error {
	w.trouble.Recovered()
	w.pods.isWatched.Store(true)
	defer w.pods.isWatched.Store(false)
	for {
		var change struct {
			Type string `json:"type"`
			// Object is a refusal if the Type is ERROR.
			Object struct {
				object
				refusal
			} `json:"object"`
		}
		err := body.Decode(&change)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("watching the pods: %w", err)
		case change.Type == "ERROR":
			w.version = ""
			return &change.Object.refusal
		case change.Type != "BOOKMARK":
			w.pods.update(change.Object.Metadata, change.Type == "DELETED")
		}
		w.version = change.Object.Metadata.ResourceVersion
	}
}
