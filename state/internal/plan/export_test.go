package plan

var (
	IsUnder      = (*Task).isUnder
	FormatCodes  = formatCodes
	IsTestTitle  = isTestTitle
	SharedPrefix = sharedPrefix
)

func Source(p *Plan) string { return p.doc.Text }
