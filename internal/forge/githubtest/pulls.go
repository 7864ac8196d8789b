package githubtest

import (
	"fmt"
	"net/http"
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
		if !comment.fits() || !s.inDiff(comment) {
			return invalid("Line could not be resolved")
		}
	}
	for _, comment := range review.Comments {
		s.store(&s.ReviewComments, comment)
	}
	return reply{http.StatusOK, map[string]int{"id": s.lastID}}
}

// inDiff counts through the bodies of the hunks, where the client trusts their headers.
func (s *Server) inDiff(comment *Comment) bool {
	mine, other := "+", "-"
	if comment.Side == "LEFT" {
		mine, other = other, mine
	}
	for _, file := range s.Files {
		if file.Name != comment.Path {
			continue
		}
		number := 0
		for line := range strings.Lines(file.Patch) {
			switch {
			case strings.HasPrefix(line, "@@"):
				_, start, _ := strings.Cut(line, " "+mine)
				_, _ = fmt.Sscanf(start, "%d", &number)
			case strings.HasPrefix(line, other) || strings.HasPrefix(line, `\`):
			case number == comment.Line:
				return true
			default:
				number++
			}
		}
	}
	return false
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
