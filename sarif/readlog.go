package sarif

// The parts of SARIF 2.1.0 that Read looks at. A pointer tells an absent
// property from a zero one.

type inLog struct {
	Version string  `json:"version"`
	Runs    []inRun `json:"runs"`
}

type inRun struct {
	Tool struct {
		Driver     inComponent   `json:"driver"`
		Extensions []inComponent `json:"extensions"`
	} `json:"tool"`
	Invocations []inInvocation        `json:"invocations"`
	Bases       map[string]inArtifact `json:"originalUriBaseIds"`
	Artifacts   []struct {
		Location inArtifact `json:"location"`
	} `json:"artifacts"`
	Results []inResult `json:"results"`
}

type inComponent struct {
	Rules []inRule `json:"rules"`
}

type inRule struct {
	ID       string               `json:"id"`
	Short    inMessage            `json:"shortDescription"`
	Full     inMessage            `json:"fullDescription"`
	Help     inMessage            `json:"help"`
	HelpURI  string               `json:"helpUri"`
	Messages map[string]inMessage `json:"messageStrings"`
	Default  struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
	Properties struct {
		Tags []string `json:"tags"`
	} `json:"properties"`
}

type inInvocation struct {
	Successful    *bool      `json:"executionSuccessful"`
	Notifications []inResult `json:"toolExecutionNotifications"`
}

type inResult struct {
	RuleID    string `json:"ruleId"`
	RuleIndex *int   `json:"ruleIndex"`
	Rule      struct {
		ID        string `json:"id"`
		Index     *int   `json:"index"`
		Component struct {
			Index *int `json:"index"`
		} `json:"toolComponent"`
	} `json:"rule"`
	Kind          string       `json:"kind"`
	Level         string       `json:"level"`
	BaselineState string       `json:"baselineState"`
	Message       inMessage    `json:"message"`
	Locations     []inLocation `json:"locations"`
	CodeFlows     []struct {
		ThreadFlows []struct {
			Locations []struct {
				Location inLocation `json:"location"`
			} `json:"locations"`
		} `json:"threadFlows"`
	} `json:"codeFlows"`
	Suppressions []struct {
		Status string `json:"status"`
	} `json:"suppressions"`
}

type inMessage struct {
	Text      string   `json:"text"`
	Markdown  string   `json:"markdown"`
	ID        string   `json:"id"`
	Arguments []string `json:"arguments"`
}

type inLocation struct {
	Physical struct {
		Artifact inArtifact `json:"artifactLocation"`
		Region   struct {
			StartLine   int `json:"startLine"`
			StartColumn int `json:"startColumn"`
			EndLine     int `json:"endLine"`
			EndColumn   int `json:"endColumn"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Message inMessage `json:"message"`
}

type inArtifact struct {
	URI   string `json:"uri"`
	Base  string `json:"uriBaseId"`
	Index *int   `json:"index"`
}
