package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
)

// serveBodies appends the body of each HTTP request to the output, and syncs that before it answers.
func serveBodies(context.Context) error {
	out, err := appendTo(outputFile)
	if err != nil {
		return err
	}
	return http.ListenAndServe(os.Getenv("LISTEN"), bodyHandler(func(body []byte) {
		_, _ = out.Write(body) // a failure shows in the count
		_ = out.Sync()
	}))
}

// bodyHandler reads each request into a reused buffer, and hands it to take.
func bodyHandler(take func(body []byte)) http.HandlerFunc {
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	return func(_ http.ResponseWriter, r *http.Request) {
		body := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(body)
		body.Reset()
		_, _ = body.ReadFrom(r.Body) // a failure shows in the count
		take(body.Bytes())
	}
}

// serveConnections copies one connection after another to the output.
func serveConnections(context.Context) error {
	out, err := appendTo(outputFile)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", os.Getenv("LISTEN"))
	if err != nil {
		return err
	}
	block := make([]byte, blockSize)
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		copyErr := copyByBlock(out, conn, block)
		closeErr := conn.Close()
		syncErr := out.Sync()
		err = errors.Join(copyErr, closeErr, syncErr)
		if err != nil {
			return err
		}
	}
}

// postLines sends the input in large requests, each line in a destination's wrapping.
func postLines(wrap lineEncoder) floor {
	return func(ctx context.Context) error {
		return inBlocks(wrap, func(body []byte) error { return post(ctx, "", "", body) })
	}
}

// post sends a body to the server at PEER, and discards the answer. The path and the content type may be empty.
func post(ctx context.Context, path, contentType string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("PEER")+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func wrapForHEC(dst, line []byte) []byte {
	dst = append(dst, `{"event":`...)
	dst = append(dst, line...)
	return append(dst, '}')
}

func wrapForSecOps(dst, line []byte) []byte {
	dst = append(dst, `{"data":"`...)
	dst = base64.StdEncoding.AppendEncode(dst, line)
	return append(dst, `"}`...)
}
