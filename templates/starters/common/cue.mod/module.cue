module: "example.com/pipeline"
language: version: "[[.Language]]"
