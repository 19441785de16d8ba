package search

import (
	"strings"
	"sync"
)

// commonWords are too general to relate a task to a log. They are listed because a young project has too few logs to
// find them by frequency.
const commonWords = `
about above across after again against already also always among another around away because been before being
below between both cannot could does done down during each either else even ever every first from full further
have here however instead into itself just keep kept last later least less like made make many more most much must
near need never next none once only onto other over same second several shall should since some still such than
that their them then there these they this those three through under unless until upon used using very well were
what when where whether which while whole will with within without would your zero all and any for new not the

role task restriction success leverage requirement prompt purpose spec specification workflow guide instruction
developer engineer expert expertise specialist specialize senior architect implementation implement log summary
artifact phase step plan design document documentation docs readme changelog progress complete completion mark
status undefined note review criteria acceptance todo tool steering structure tech product

add allow apply avoid base basic best break build call case change check class clean clear code common component
comprehensive config configuration configure confirm consistent contain core correct correctly cover coverage
create current data default define dependency detail directory enable ensure error exist expect export extend fail
failure feature field file final fix folder follow function functionality general generate give handle helper
import include index init input integrate integration interface internal issue item level line list local logic
main maintain manual match method minimal miss mode modify module name object option output package parameter
pass path pattern point practice project proper properly provide read real refactor remain remove replace require
result return reuse root run service setup share show simple single source standard start string support system
take test time true false null type unit update usage use util utility valid validate validation value verify
verification version work write api app lib mod src

github gitlab javascript typescript graphql postgresql mysql mongodb dynamodb macos node.js next.js vue.js
package.json cargo.toml go.mod go.sum pyproject.toml tsconfig.json claude.md agents.md test-design.md __init__.py

実装 追加 更新 変更 作成 確認 既存 使用 必要 場合 対応 処理 定義 仕様 設計 要件 完了 機能 修正 単体
テスト タスク ファイル コード エラー メソッド クラス ドキュメント
实现 添加 创建 修改 测试 任务 文件 功能 代码 确保 需求 支持 完成 开发 现有
`

var common = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(commonWords) {
		set[word] = true
	}
	return set
})

// isCommon reports whether a folded word is a common one, or an inflection of one.
func isCommon(word string) bool {
	set := common()
	if set[word] {
		return true
	}
	for _, ending := range []string{"s", "ed", "ing", "ly"} {
		stem, ok := strings.CutSuffix(word, ending)
		if !ok || len(stem) < 2 {
			continue
		}
		// As in fixes, created, verified and running.
		short := stem[:len(stem)-1]
		last := stem[len(stem)-1]
		padded := last == 'e' || last == short[len(short)-1]
		if set[stem] || set[stem+"e"] || last == 'i' && set[short+"y"] || padded && set[short] {
			return true
		}
	}
	return false
}
