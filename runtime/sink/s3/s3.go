// Package s3 is the sink that writes NDJSON or Parquet objects to S3. It stages each in the state folder, where its
// events count as delivered.
package s3

import (
	"io"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/awsclient"
	"github.com/pipec-dev/pipec/runtime/sink/internal/stage"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/template"
)

const (
	// maxPrefix leaves room for the name, within S3's 1024 bytes.
	maxPrefix = 950
	// maxSegment is the longest name of a folder in a store that keeps objects as files, as MinIO does.
	maxSegment = 255
	uploaders  = 4
	// descriptorsPerUpload covers the staged file, its packed copy and the connection.
	descriptorsPerUpload = 3
)

// Config is the sink's keys.
type Config struct {
	Bucket                    string
	Prefix                    template.Template
	Region, Endpoint, RoleARN string
	RequesterPays             bool
	Format, Compression       string
	MaxSize                   int64
	MaxWait                   time.Duration
	Body                      *template.Expr
	// Event is set for Parquet.
	Event column.Column
}

// ParquetWriter is the type of parquetfile.Write.
type ParquetWriter func(dst io.Writer, lines io.Reader, event column.Column, compression string) error

// Sink implements driver.Sink.
type Sink struct {
	config  Config
	buckets *awsclient.Buckets
	stage   *stage.Stage
	packer  packer
	// packing shows the errors of packing. It is separate from the sink's own status, which each staged batch resets.
	packing *telemetry.Component
}

// New returns the sink.
func New(config Config) *Sink {
	return &Sink{config: config, packer: packer{compression: config.Compression, event: config.Event}}
}

// WithParquet completes a sink whose Format is Parquet. The encoder comes from outside, so that other programs do not
// link it.
func (s *Sink) WithParquet(write ParquetWriter) *Sink {
	s.packer.writeParquet = write
	return s
}

// Open implements driver.Sink.
func (s *Sink) Open(h *driver.Host) error {
	settings := awsclient.Settings{Region: s.config.Region, Endpoint: s.config.Endpoint, RoleARN: s.config.RoleARN, RequesterPays: s.config.RequesterPays}
	loaded, err := settings.Load()
	if err != nil {
		return err
	}
	s.packing = h.NewPart()
	s.buckets = settings.Buckets(loaded)
	s.stage, err = stage.Open(h, stage.Config{
		MaxSize: s.config.MaxSize, MaxWait: s.config.MaxWait, FileEnding: state.StagedEnding, KeyEnding: s.packer.keyEnding(),
	})
	if err != nil {
		return err
	}
	h.Descriptors.Reserve(uploaders * descriptorsPerUpload)
	s.stage.StartSenders(uploaders, s.upload)
	return nil
}

// Connect implements driver.Sink.
func (s *Sink) Connect(out *driver.Output) driver.Writer {
	return s.stage.Connect(out, stage.Layout{Prefix: s.config.Prefix, Body: s.config.Body, Objection: s.objection})
}

func (s *Sink) objection(prefix string) string {
	if len(prefix) > maxPrefix {
		return "the template gives a longer key than S3 takes"
	}
	for segment := range strings.SplitSeq(prefix, "/") {
		if len(segment) > maxSegment && s.config.Endpoint != "" {
			return "the template gives a folder's name of over 255 bytes, which stores such as MinIO refuse"
		}
	}
	return ""
}

// Sync implements driver.Sink.
func (s *Sink) Sync() error { return s.stage.Sync() }

// Close implements driver.Sink.
func (s *Sink) Close() error { return s.stage.Close() }

// Keeps implements state.Keeper.
func (*Sink) Keeps() state.Kind { return state.Staged }
