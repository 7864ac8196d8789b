package web

import "net/http"

func (s *server) removeRun(r *request) error {
	run, err := s.run(r)
	if err != nil {
		return err
	}
	s.Log.Info("deleting a run", "repo", r.repo.Name, "run", run.ID, "by", r.remover())
	return s.Store.RemoveRun(r.Context(), run)
}

func (s *server) removeBranch(r *request) error {
	// Elsewhere no name means the default branch.
	if r.param("branch") == "" {
		return refuse(http.StatusBadRequest, "name the branch to delete with ?branch=")
	}
	branch, err := s.branch(r)
	if err != nil {
		return err
	}
	s.Log.Info("deleting a branch", "repo", r.repo.Name, "branch", branch.Name, "by", r.remover())
	return s.Store.RemoveBranch(r.Context(), r.repo, branch)
}

func (r *request) remover() string { return r.grants.For(r.repo.Name, remover.scope()).Holder() }

func (s *server) apiRemoveRun(w http.ResponseWriter, r *request) error {
	return noContent(w, s.removeRun(r))
}

func (s *server) apiRemoveBranch(w http.ResponseWriter, r *request) error {
	return noContent(w, s.removeBranch(r))
}

// removeRunPage asks before a run is deleted.
func (s *server) removeRunPage(w http.ResponseWriter, r *request) error {
	run, err := s.run(r)
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "remove.html", removeView{newView(r, "Delete a run"),
		"the run of " + runLabel(*run) + " on " + run.Branch + ", uploaded " + minute(run.Uploaded), runPath(r.repo, run.ID)})
}

func (s *server) removeBranchPage(w http.ResponseWriter, r *request) error {
	branch, err := s.branch(r)
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "remove.html", removeView{newView(r, "Delete a branch"),
		"the branch " + branch.Name + " and all its runs", branchPath(r.repo, branch.Name)})
}

type removeView struct {
	view
	What, Back string
}

func (s *server) removeRunForm(w http.ResponseWriter, r *request) error {
	return seeOther(w, r, repoPath(r.repo)+"/runs", s.removeRun(r))
}

func (s *server) removeBranchForm(w http.ResponseWriter, r *request) error {
	return seeOther(w, r, repoPath(r.repo), s.removeBranch(r))
}
