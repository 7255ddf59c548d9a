package function

// grokFunctions are the functions that read text by grok patterns.
var grokFunctions []Function
