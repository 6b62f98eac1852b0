package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
)

const versionKey = `"format_version"`

// fromLog reads plan JSON that stands among other lines, such as those of a CI
// wrapper. If there is none, it says what the text is instead, or returns otherwise.
func fromLog(text []byte, otherwise error) (*Plan, error) {
	documents, err := findDocuments(text)
	if err != nil {
		return nil, err
	}
	var found *Plan
	var foundText []byte
	err = diagnose(text, otherwise)
	for _, document := range documents {
		if bytes.Equal(document, foundText) {
			continue
		}
		loaded, problem := fromJSON(document)
		switch {
		case errors.Is(problem, errState) || errors.As(problem, new(notAPlan)):
			// `validate -json` and the like have a format_version too.
			err = problem
		case problem != nil:
			return nil, problem
		case found != nil:
			return nil, errors.New("this holds more than one plan; give each as a file of its own")
		default:
			found, foundText = loaded, document
		}
	}
	if found == nil {
		return nil, err
	}
	return found, nil
}

// findDocuments returns the JSON objects that have a format_version.
func findDocuments(text []byte) (documents [][]byte, err error) {
	for at := 0; at < len(text); {
		line, _, _ := bytes.Cut(text[at:], []byte("\n"))
		start := bytes.Index(line, []byte("{"+versionKey))
		if bytes.HasPrefix(line, []byte("{")) {
			start = 0
		}
		// GitHub's workflow commands repeat the output, with escapes.
		if start < 0 || isWorkflowCommand(line[:start]) {
			at += len(line) + 1
			continue
		}
		start += at
		decoder := json.NewDecoder(bytes.NewReader(text[start:]))
		err := decoder.Decode(new(present))
		end := start + int(decoder.InputOffset())
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) {
			end = min(start+int(syntax.Offset), len(text))
		} else if err != nil {
			end = len(text)
		}
		switch {
		case !bytes.Contains(text[start:end], []byte(versionKey)):
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errCutShort
		case err != nil:
			return nil, fmt.Errorf("the JSON is damaged at line %d; %s", lineAt(text, end-1), howToMakeJSON)
		default:
			documents = append(documents, text[start:end])
		}
		at = max(end, start+1)
		// The rest of the line can only matter if it starts another document.
		if rest, _, _ := bytes.Cut(text[at:min(at+64, len(text))], []byte("\n")); !bytes.Contains(rest, []byte(versionKey)) {
			rest, _, _ = bytes.Cut(text[at:], []byte("\n"))
			at += len(rest) + 1
		} else if len(documents) > mostDocuments {
			return nil, errors.New("this holds more than one plan; give each as a file of its own")
		}
	}
	return documents, nil
}

const mostDocuments = 100

func isWorkflowCommand(prefix []byte) bool {
	return bytes.Contains(prefix, []byte("::debug::")) || bytes.Contains(prefix, []byte("::set-output ")) || bytes.Contains(prefix, []byte("##[debug]"))
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// mistakes are what people give in place of a plan. The first that matches is it.
var mistakes = []struct{ sign, message string }{
	{`\A(?s:.{257})ustar`, "this is a tar archive; unpack it, and name the plan in it"},
	{`\A(BZh[1-9]|.7zXZ\x00|\(./.)`, "this is packed with something other than gzip; unpack it first"},
	{`\A.{0,2}\x00{0,5}[\s{]\x00`, "this text is in UTF-32, or in UTF-16 without a byte order mark; save it as UTF-8"},
	{`\x00`, "this is a binary file, but not a saved plan; " + howToMakeJSON},
	{`"@module": ?"(tofu|terraform)\.ui"`, "this is the event stream of `plan -json`, which leaves out the values; " + howToMakeJSON},
	{`will perform the following actions|used the selected providers to generate|No changes\.|Plan:\S* (\d+ to import, )?\d+ to add|Refreshing state\.\.\.`,
		"this is the plan as text for people, which leaves out too much; " + howToMakeJSON},
	{`(?m)^\W*(\x1b\[[0-9;]*m\W*)*Error: `, "this is an error message, not a plan; fix that error, then " + howToMakeJSON},
	{`(?m)^(resource|data|module|variable|provider) +"[^"\n]+".*\{|^(terraform|locals) *\{`, "this is HCL; name the folder that holds its .tf files"},
}

func diagnose(text []byte, otherwise error) error {
	// The ends tell enough, and patterns are slow on many megabytes.
	const end = 32 << 10
	if len(text) > 2*end {
		text = append(text[:end:end], text[len(text)-end:]...)
	}
	for _, mistake := range mistakes {
		if regexp.MustCompile(mistake.sign).Match(text) {
			return notAPlan(mistake.message)
		}
	}
	return otherwise
}
