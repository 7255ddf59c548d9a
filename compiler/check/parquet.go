package check

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// checkParquet refuses a sink that sets both a body and the Parquet format, since Parquet takes its columns from the
// event.
func (c *checker) checkParquet(sink *model.Sink) {
	format, _ := model.Lookup(sink.Config, "format").(model.ConfigString)
	for _, setting := range sink.Config {
		if format.Value == "parquet" && setting.Key == "body" {
			problem := c.errorf(diag.Schema, setting.Pos, "the sink %q writes Parquet, which takes no body", sink.Name)
			problem.Help = "remove body, and shape the event with a select step before the sink"
		}
	}
}
