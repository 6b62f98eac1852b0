package eval

import (
	"bytes"
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tffit/tffit/internal/textfile"
)

// An Ignore is a "tffit:ignore RULE reason" comment.
type Ignore struct{ Rule, Reason string }

func readSource(shown string, open func() (fs.File, error)) []byte {
	var data []byte
	file, err := open()
	if err == nil {
		data, err = textfile.Read(file, fileLimit)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		refuse(hcl.Range{Filename: shown}, "%v", textfile.WithoutPath(err))
	}
	return data
}

func parseNative(data []byte, name string) (*hclsyntax.Body, hclsyntax.Tokens) {
	tokens, _ := hclsyntax.LexConfig(data, name, hcl.InitialPos)
	checkNesting(tokens)
	var comments hclsyntax.Tokens
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			comments = append(comments, token)
		}
	}
	file, diagnostics := hclsyntax.ParseConfig(data, name, hcl.InitialPos)
	if found := firstProblem(diagnostics); found != nil {
		if strings.Contains(found.text, "names must not be quoted") {
			refuseOldSyntax(found.at, "an argument's name in quotes")
		}
		panic(found)
	}
	return file.Body.(*hclsyntax.Body), comments
}

func parseExpression(text string, at hcl.Range) hclsyntax.Expression {
	tokens, _ := hclsyntax.LexExpression([]byte(text), at.Filename, at.Start)
	checkNesting(tokens)
	expr, diagnostics := hclsyntax.ParseExpression([]byte(text), at.Filename, at.Start)
	must(diagnostics)
	return expr
}

var ignoreComment = regexp.MustCompile(`^(?:#|//)\s*tffit:ignore\s+(\S+)(.*)`)

// findIgnores gives each block the comments inside it and directly above it.
func findIgnores(blocks hclsyntax.Blocks, comments hclsyntax.Tokens, found map[*hclsyntax.Block][]Ignore) {
	for _, block := range blocks {
		first, last := block.Range().Start.Line, block.Range().End.Line
		end := 0
		for end < len(comments) && comments[end].Range.Start.Line <= last {
			end++
		}
		start := end
		for start > 0 && comments[start-1].Range.Start.Line >= first-1 {
			start--
			first = min(first, comments[start].Range.Start.Line)
		}
		for _, comment := range comments[start:end] {
			if parts := ignoreComment.FindSubmatch(comment.Bytes); parts != nil {
				found[block] = append(found[block], Ignore{string(parts[1]), string(bytes.TrimSpace(parts[2]))})
			}
		}
		comments = comments[end:]
	}
}
