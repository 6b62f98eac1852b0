package funcs

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/gofrs/uuid/v5"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

var toBase64 = base64.StdEncoding.EncodeToString

// A digest is a function of a string, and with "file" before its name, of a file.
type digest struct {
	hash   func() hash.Hash
	encode func([]byte) string
}

var digests = map[string]digest{
	"md5":          {md5.New, hex.EncodeToString},
	"sha1":         {sha1.New, hex.EncodeToString},
	"sha256":       {sha256.New, hex.EncodeToString},
	"sha512":       {sha512.New, hex.EncodeToString},
	"base64sha256": {sha256.New, toBase64},
	"base64sha512": {sha512.New, toBase64},
}

func (d digest) of(content io.Reader) (string, error) {
	sum := d.hash()
	_, err := io.Copy(sum, content)
	return d.encode(sum.Sum(nil)), err
}

func codings() map[string]function.Function {
	text, name := param("string", cty.String), param("encoding", cty.String)
	table := map[string]function.Function{
		"base64decode":     textFunc(base64decode),
		"base64encode":     textFunc(infallible(func(text string) string { return toBase64([]byte(text)) })),
		"base64gunzip":     textFunc(base64gunzip),
		"base64gzip":       textFunc(base64gzip),
		"textdecodebase64": define(cty.String, textdecodebase64, text, name),
		"textencodebase64": define(cty.String, textencodebase64, text, name),
		"urldecode":        textFunc(url.QueryUnescape),
		"urlencode":        textFunc(infallible(url.QueryEscape)),
		"uuidv5":           define(cty.String, uuidv5, param("namespace", cty.String), param("name", cty.String)),
	}
	for name, d := range digests {
		table[name] = textFunc(func(text string) (string, error) { return d.of(strings.NewReader(text)) })
	}
	return table
}

func base64decode(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err == nil && !utf8.Valid(data) {
		return "", errors.New("the decoded bytes are not UTF-8")
	}
	return string(data), err
}

func base64gzip(text string) (string, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(text))
	// Terraform flushes first, which shows in the bytes.
	err = errors.Join(err, writer.Flush(), writer.Close())
	return toBase64(packed.Bytes()), err
}

func base64gunzip(text string) (string, error) {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err != nil {
		return "", err
	}
	data, err := readBounded(reader)
	return string(data), err
}

func readBounded(reader io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, mostBytes+1))
	if err == nil {
		err = size{bytes: float64(len(data))}.check()
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

func characterSet(name cty.Value) (encoding.Encoding, error) {
	found, err := ianaindex.IANA.Encoding(name.AsString())
	if err != nil || found == nil {
		return nil, function.NewArgErrorf(1, "not the IANA name of a supported encoding")
	}
	return found, nil
}

func textencodebase64(args []cty.Value) (cty.Value, error) {
	set, err := characterSet(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	data, err := set.NewEncoder().Bytes([]byte(args[0].AsString()))
	return cty.StringVal(toBase64(data)), err
}

func textdecodebase64(args []cty.Value) (cty.Value, error) {
	set, err := characterSet(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	data, err := base64.StdEncoding.DecodeString(args[0].AsString())
	if err == nil {
		data, err = set.NewDecoder().Bytes(data)
	}
	if err == nil && bytes.Contains(data, []byte(string(utf8.RuneError))) {
		err = errors.New("the bytes are not valid in this encoding")
	}
	return cty.StringVal(string(data)), err
}

func uuidv5(args []cty.Value) (cty.Value, error) {
	named := map[string]uuid.UUID{"dns": uuid.NamespaceDNS, "url": uuid.NamespaceURL, "oid": uuid.NamespaceOID, "x500": uuid.NamespaceX500}
	namespace, ok := named[args[0].AsString()]
	if !ok && namespace.Parse(args[0].AsString()) != nil {
		return cty.NilVal, function.NewArgErrorf(0, "the namespace must be dns, url, oid, x500 or a UUID")
	}
	return cty.StringVal(uuid.NewV5(namespace, args[1].AsString()).String()), nil
}
