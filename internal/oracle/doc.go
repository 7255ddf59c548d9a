// Package oracle makes random specs, inputs for them, and the bytes that their programs must write.
// Each random expression or step comes with a plain interpretation, which is slow and easy to check.
// It is for tests only, and shares no code with the runtime but the hash of sample.
//
// A seed fixes everything, so the order of random draws matters: a change to it gives each seed another spec.
// The numbers passed to chance are percentages. They only set how often a construct is tried. A choice that is
// passed to pick twice is twice as likely, and all choices are made before one is picked.
package oracle
