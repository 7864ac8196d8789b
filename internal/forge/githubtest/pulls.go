package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// A File is a changed file of the pull request.
type File struct {
	Name  string `json:"filename"`
	Patch string `json:"patch,omitempty"`
}

// A Comment is one on the pull request or, with a path, on its diff.
type Comment struct {
	ID   int    `json:"id"`
	User User   `json:"user"`
	Body string `json:"body"`
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	Side string `json:"side,omitempty"`

	StartLine int    `json:"start_line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
	InReplyTo int    `json:"in_reply_to_id,omitempty"`
}

func (c *Comment) fits() bool { return c.Body != "" && len(c.Body) <= 65536 }

func (s *Server) store(comments *[]*Comment, c *Comment) {
	s.lastID++
	c.ID, c.User = s.lastID, s.User
	*comments = append(*comments, c)
}

func (s *Server) createComment(_ http.ResponseWriter, r *http.Request) reply {
	comment := &Comment{}
	if !decode(r, comment) || !comment.fits() {
		return invalid("Body is missing or too long (maximum is 65536 characters)")
	}
	s.store(&s.Comments, comment)
	return reply{http.StatusCreated, comment}
}

func edit(comments *[]*Comment) func(http.ResponseWriter, *http.Request) reply {
	return func(_ http.ResponseWriter, r *http.Request) reply {
		var edited Comment
		if !decode(r, &edited) || !edited.fits() {
			return invalid("Body is missing or too long (maximum is 65536 characters)")
		}
		for _, comment := range *comments {
			if strconv.Itoa(comment.ID) == r.PathValue("id") {
				comment.Body = edited.Body
				return reply{http.StatusOK, comment}
			}
		}
		return notFound
	}
}

func remove(comments *[]*Comment) func(http.ResponseWriter, *http.Request) reply {
	return func(_ http.ResponseWriter, r *http.Request) reply {
		i := slices.IndexFunc(*comments, func(c *Comment) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
		if i < 0 {
			return notFound
		}
		*comments = slices.Delete(*comments, i, i+1)
		return reply{http.StatusNoContent, nil}
	}
}

func (s *Server) createReview(_ http.ResponseWriter, r *http.Request) reply {
	var review struct {
		Commit      string `json:"commit_id"`
		Event, Body string
		Comments    []*Comment
	}
	switch {
	case !decode(r, &review) || review.Event != "COMMENT" || review.Body == "":
		return invalid("a review that comments needs an event and a body")
	case review.Commit != s.Head:
		return invalid("The commitOID is not part of the pull request")
	}
	for _, comment := range review.Comments {
		if fault := s.faultOf(comment); fault != "" {
			return invalid(fault)
		}
	}
	for _, comment := range review.Comments {
		s.store(&s.ReviewComments, comment)
	}
	return reply{http.StatusOK, map[string]int{"id": s.lastID}}
}

// faultOf returns why GitHub would refuse a review with this comment, or "".
func (s *Server) faultOf(c *Comment) string {
	hunk := s.hunkOf(c.Path, c.Side, c.Line)
	switch {
	case !c.fits():
		return "Body is missing or too long (maximum is 65536 characters)"
	case c.Side != "" && c.Side != "LEFT" && c.Side != "RIGHT":
		return "side is not one of LEFT, RIGHT"
	case hunk == 0:
		return "Line could not be resolved"
	case slices.Contains(s.TooLarge, c.Path):
		return "The diff is too large"
	case c.StartLine == 0:
		return ""
	case c.StartLine >= c.Line:
		return "start_line must precede the end line"
	case c.StartSide == "" || s.hunkOf(c.Path, c.StartSide, c.StartLine) != hunk:
		return "start_line must be part of the same hunk as the line"
	}
	return ""
}

// hunkOf returns which hunk of a file holds a line, from 1, or 0. It counts
// through their bodies, where the client trusts their headers.
func (s *Server) hunkOf(path, side string, wanted int) int {
	mine, other := "+", "-"
	if side == "LEFT" {
		mine, other = other, mine
	}
	i := slices.IndexFunc(s.Files, func(file File) bool { return file.Name == path })
	if i < 0 {
		return 0
	}
	hunk, number := 0, 0
	for line := range strings.Lines(s.Files[i].Patch) {
		switch {
		case strings.HasPrefix(line, "@@"):
			_, start, _ := strings.Cut(line, " "+mine)
			_, _ = fmt.Sscanf(start, "%d", &number)
			hunk++
		case strings.HasPrefix(line, other) || strings.HasPrefix(line, `\`):
		case number == wanted:
			return hunk
		default:
			number++
		}
	}
	return 0
}

type pull struct {
	Number int `json:"number"`
	Head   struct {
		SHA  string `json:"sha"`
		Repo struct {
			FullName string `json:"full_name"`
		} `json:"repo"`
	} `json:"head"`
}

func (s *Server) pull() pull {
	p := pull{Number: Pull}
	p.Head.SHA, p.Head.Repo.FullName = s.Head, s.HeadRepo
	return p
}

func (s *Server) getPull(http.ResponseWriter, *http.Request) reply {
	return reply{http.StatusOK, s.pull()}
}

func (s *Server) listPulls(w http.ResponseWriter, r *http.Request) reply {
	var pulls []pull
	if owner, _, _ := strings.Cut(s.HeadRepo, "/"); r.FormValue("head") == owner+":topic" {
		pulls = append(pulls, s.pull())
	}
	return list(&pulls)(w, r)
}
