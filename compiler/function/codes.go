package function

import "github.com/pipec-dev/pipec/compiler/model"

// codingFunctions hash, encode and decode.
var codingFunctions = []Function{
	{
		Name: "sha256", Params: []Param{text("s")},
		Result: model.String, Fails: true, Hashes: true, Package: "fn/digest", Symbol: "SHA256",
		Doc:     "The SHA-256 digest in hexadecimal.",
		Example: `slice(sha256('abc'), 0, 8)`, Gives: `"ba7816bf"`,
	},
	{
		Name: "sha1", Params: []Param{text("s")},
		Result: model.String, Fails: true, Hashes: true, Package: "fn/digest", Symbol: "SHA1",
		Doc:     "The SHA-1 digest in hexadecimal.",
		Example: `slice(sha1('abc'), 0, 8)`, Gives: `"a9993e36"`,
	},
	{
		Name: "md5", Params: []Param{text("s")},
		Result: model.String, Fails: true, Hashes: true, Package: "fn/digest", Symbol: "MD5",
		Doc:     "The MD5 digest in hexadecimal.",
		Example: `slice(md5('abc'), 0, 8)`, Gives: `"90015098"`,
	},
	{
		Name: "hmac_sha256", Params: []Param{text("s"), constant("key", Secret)},
		Result: model.String, Fails: true, Hashes: true, Package: "fn/digest", Symbol: "HMAC",
		Doc:     "The HMAC-SHA-256 digest in hexadecimal; key is a call of secret.",
		Example: `len(hmac_sha256('kim', secret('KEY')))`, Gives: `64`,
	},
	{
		Name: "secret", Params: []Param{constant("name", Constant)},
		Result: model.String, IsSecret: true, NeverNull: true,
		Doc:     "The named secret. Valid only as a key.",
		Example: `hmac_sha256('kim', secret('KEY')) != sha256('kim')`, Gives: `true`,
	},
	{
		Name: "decode_base64", Params: []Param{text("s")},
		Result: model.String, Fails: true, GivesBytes: true, Package: "fn/codec", Symbol: "Decode",
		Doc:     "Decodes Base64, in either alphabet, with or without padding.",
		Example: `decode_base64('aGk=')`, Gives: `"hi"`,
	},
	{
		Name: "encode_base64", Params: []Param{text("s")},
		Result: model.String, Fails: true, Package: "fn/codec", Symbol: "Encode",
		Doc:     "Encodes as Base64.",
		Example: `encode_base64('hi')`, Gives: `"aGk="`,
	},
	{
		Name: "decode_hex", Params: []Param{text("s")},
		Result: model.String, Fails: true, GivesBytes: true, Package: "fn/codec", Symbol: "DecodeHex",
		Doc:     "Decodes hexadecimal digits, with or without 0x.",
		Example: `decode_hex('6869')`, Gives: `"hi"`,
	},
	{
		Name: "decode_url", Params: []Param{text("s")},
		Result: model.String, Fails: true, Package: "fn/parse", Symbol: "DecodeURL",
		Doc:     "Decodes % escapes. A +, and what is no escape of a character, stay as they are.",
		Example: `decode_url('a%20b%2Fc')`, Gives: `"a b/c"`,
	},
	{
		Name:   "uuid",
		Result: model.String, NeverNull: true, Volatile: true, Package: "fn/codec", Symbol: "UUID",
		Doc:     "A new random UUID.",
		Example: `len(uuid())`, Gives: `36`,
	},
}
