title: "spacy_lexsub"
description: >
  Assembles, evaluates, fits, times and packages the lexsub component. Fetch the data with
  `python -m spacy project assets`, or point `data` at a folder that has it. Overrides follow the
  folder: `python -m spacy project run evaluate . --vars.data DIR --vars.preset fast`.

# Write paths with forward slashes, on Windows too: weasel reads a backslash as an escape.
# `data`, `annotated`, `wordnet` and `scowl` may hold spaces. Windows hands their quotes on to the commands,
# which drop them; quote no other argument.
vars:
  data: "assets"
  preset: "default"
  device: "cpu"
  version: "0.2.0"
  # Where `fit` writes; the default replaces the shipped rankers.
  rankers: "spacy_lexsub/method/rankers"
  # Where Debian's wordnet-base, wordnet-sense-index and scowl put their files.
  wordnet: "/usr/share/wordnet"
  scowl: "/usr/share/dict/scowl"
  # What `pairs` learns from: sentences, one a record, as `lexsub annotate --top-k 16` wrote them.
  annotated: "corpus/annotated.jsonl"
  # `distil`: the text to label, and the student's folder.
  corpus: "assets/corpus.txt"
  student: "pipelines/student"
  # `reproduce`. For all of it, exact and on bert-large, see docs/reproduction.md.
  headline_ls07_items: 300
  headline_coinco_items: 150
  headline_seeds: 1
  experiments_config: "configs/paper-probes.cfg"
  experiments_ls07: "ls07-trial"
  experiments_coinco_items: 300
  experiments_seeds: 5
  # `effect`. `reworded` is a further test, if you have one: a CSV of `text` and `category`.
  effect_seeds: 5
  reworded: ""

directories: ["assets", "metrics", "packages", "pipelines"]

assets:
  - dest: "assets/BenchLS.txt"
    url: "https://raw.githubusercontent.com/qiang2100/BERT-LS/3aff7312b2afb1fc5c9ab8953b939140b4817475/datasets/BenchLS.txt"
    checksum: "05db8c1068812d629a1c10ca74f4eb6c"
  - dest: "assets/ProLex_v1.0_dev.csv"
    url: "https://raw.githubusercontent.com/BillyZhang24kobe/LS_Proficiency/f54ba0fba30b26d44b585521b7fcbac37c3d3b0d/data/dev/ProLex_v1.0_dev.csv"
    checksum: "a28f3116fdb4fb3ae414206eb21646ff"
  - dest: "assets/cefrj-vocabulary-profile-1.5.csv"
    url: "https://raw.githubusercontent.com/openlanguageprofiles/olp-en-cefrj/d4e45b75b38f27b30dfc5c44d8c571aec7e7092f/cefrj-vocabulary-profile-1.5.csv"
    checksum: "8224dc6c1569dd8295f3938f1c9fb143"
  - dest: "assets/octanove-vocabulary-profile-c1c2-1.0.csv"
    url: "https://raw.githubusercontent.com/openlanguageprofiles/olp-en-cefrj/d4e45b75b38f27b30dfc5c44d8c571aec7e7092f/octanove-vocabulary-profile-c1c2-1.0.csv"
    checksum: "170a674ae0f595242af2b7f3c5a1ccff"
  - dest: "assets/coinco.no_problematic.candidates"
    url: "https://raw.githubusercontent.com/orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets/coinco.no_problematic.candidates"
    checksum: "4cc7251824c495aad3683816f7c10e2b"
  - dest: "assets/coinco_all.no_problematic.gold"
    url: "https://raw.githubusercontent.com/orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets/coinco_all.no_problematic.gold"
    checksum: "3464780f988bb89fd595a552e2500dda"
  - dest: "assets/coinco_dev.no_problematic.preprocessed"
    url: "https://raw.githubusercontent.com/orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets/coinco_dev.no_problematic.preprocessed"
    checksum: "5f2439a8b4ee4b0a98b078f6bdc17c54"
  - dest: "assets/coinco_test.no_problematic.preprocessed"
    url: "https://raw.githubusercontent.com/orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets/coinco_test.no_problematic.preprocessed"
    checksum: "74004890ee5ec8ff4a663e53d6e2c482"
  - dest: "assets/en_ewt-ud-dev.conllu"
    url: "https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-dev.conllu"
    checksum: "cb1da95ff28a449cb9bc286c922e15e1"
  - dest: "assets/en_pud-ud-test.conllu"
    url: "https://raw.githubusercontent.com/UniversalDependencies/UD_English-PUD/f16eba4ae7f3d161870ed320676c5088b8fa476c/en_pud-ud-test.conllu"
    checksum: "c445d5bf6fe56e81ab86356283b203e3"
  - dest: "assets/lst.gold.candidates"
    url: "https://raw.githubusercontent.com/orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets/lst.gold.candidates"
    checksum: "7ec5052b6d1635ddec2a9710f562347f"
  - dest: "assets/lst_test.gold"
    url: "https://raw.githubusercontent.com/orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets/lst_test.gold"
    checksum: "83bc169e41d75b6621cd3529bb1f032b"
  - dest: "assets/lst_test.preprocessed"
    url: "https://raw.githubusercontent.com/orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets/lst_test.preprocessed"
    checksum: "a7f40f7a09fc4853d86affae5b84513e"
  - dest: "assets/lst_trial.gold"
    url: "https://raw.githubusercontent.com/orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets/lst_trial.gold"
    checksum: "842095ce15d5bd90d69566e9b97cad37"
  - dest: "assets/lst_trial.preprocessed"
    url: "https://raw.githubusercontent.com/orenmel/lexsub/4197fccf489670fdc4e5510971f4288b9d0b1625/datasets/lst_trial.preprocessed"
    checksum: "43aea6240756760f8b42ddf35b325de1"
  - dest: "assets/swords-v1.1_dev.json.gz"
    url: "https://raw.githubusercontent.com/p-lambda/swords/04ca75370d0ce098a7f4db68240fc8e79a4f7b3b/assets/parsed/swords-v1.1_dev.json.gz"
    checksum: "7382f11339a438ab34d123b2ef1017d7"
  - dest: "assets/swords-v1.1_test.json.gz"
    url: "https://raw.githubusercontent.com/p-lambda/swords/04ca75370d0ce098a7f4db68240fc8e79a4f7b3b/assets/parsed/swords-v1.1_test.json.gz"
    checksum: "31dcfa53e7154150dde104c2b561ec63"
  - dest: "assets/banking77_test.csv"
    url: "https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/test.csv"
    checksum: "8dcd9dc31b686c75ec1f24bf23c140cb"
  - dest: "assets/banking77_train.csv"
    url: "https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/train.csv"
    checksum: "cec64185f4197906aabce0781ef9a19b"
  - dest: "assets/emerging.dev.conll"
    url: "https://raw.githubusercontent.com/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603/emerging.dev.conll"
    checksum: "29ad3845ac26a060fa3eecce3eb6c0fb"
  - dest: "assets/wnut17train.conll"
    url: "https://raw.githubusercontent.com/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603/wnut17train.conll"
    checksum: "c213127d9438fb2c64fe0fabe8644489"

workflows:
  all: ["assemble", "evaluate", "package"]
  quick: ["assemble", "evaluate-sample"]
  fit: ["fit-default", "fit-instant", "fit-accurate", "fit-general", "fit-levels"]
  distil: ["label", "train-student", "fit-student"]
  benchmark: ["time", "time-accurate", "trial", "plot"]
  reproduce: ["headline", "experiments"]
  effect: ["effect-classifiers", "effect-ner"]

commands:
  - name: "assemble"
    help: "Build a pipeline with its weights"
    script:
      - "python -m spacy assemble configs/default.cfg pipelines/${vars.preset} --components.lexsub.preset ${vars.preset}"

  - name: "evaluate-sample"
    help: "Score the assembled pipeline on twelve model-labelled items"
    script:
      - "python -m spacy lexsub evaluate tests/data/sample.jsonl --pipeline pipelines/${vars.preset} --output metrics/sample.json"

  - name: "evaluate"
    help: "Score a preset on the test sets"
    script:
      - "python -m spacy lexsub evaluate ls07-test --data \"${vars.data}\" --preset ${vars.preset} --device ${vars.device} --output metrics/${vars.preset}-ls07.json"
      - "python -m spacy lexsub evaluate ls07-test --data \"${vars.data}\" --preset ${vars.preset} --device ${vars.device} --task rank --output metrics/${vars.preset}-ls07-gap.json"
      - "python -m spacy lexsub evaluate coinco-test --data \"${vars.data}\" --preset ${vars.preset} --device ${vars.device} --sample 2000 --output metrics/${vars.preset}-coinco.json"
      - "python -m spacy lexsub evaluate coinco-test --data \"${vars.data}\" --preset ${vars.preset} --device ${vars.device} --sample 2000 --task rank --output metrics/${vars.preset}-coinco-gap.json"

  - name: "evaluate-raw"
    help: "Score a preset without gold lemmas and parts of speech, and check its words' fit (needs en_core_web_sm)"
    script:
      - "python -m spacy lexsub evaluate ls07-test --data \"${vars.data}\" --preset ${vars.preset} --raw --output metrics/${vars.preset}-raw.json"
      - "python -m spacy lexsub evaluate ls07-test --data \"${vars.data}\" --preset ${vars.preset} --raw --pipeline en_core_web_sm --output metrics/${vars.preset}-raw-tagger.json"
      - "python -m scripts.experiments.drop_in ls07-test --preset ${vars.preset} --data \"${vars.data}\""

  - name: "package"
    help: "Make an installable package of the assembled pipeline"
    script:
      - "python -m spacy package pipelines/${vars.preset} packages --name lexsub_${vars.preset} --version ${vars.version} --force"

  - name: "lexicon"
    help: "Rebuild the English lexicon (needs the lexicon extra)"
    script:
      - "python -m scripts.lexicon \"${vars.wordnet}\" \"${vars.scowl}\""
      - "python -m scripts.lexicon.people \"${vars.wordnet}\""
      - "python -m scripts.lexicon.frames \"${vars.wordnet}\""
      - "python -m scripts.lexicon.examples"
      - "python -m scripts.lexicon.ease --data \"${vars.data}\""

  - name: "pairs"
    help: "Rebuild the judged word pairs from an annotated corpus (needs the pairs extra)"
    script:
      - "python -m scripts.pairs \"${vars.annotated}\" \"${vars.wordnet}\" --output metrics/pairs.json"
      - "python -m scripts.pairs.false_alarms coinco-dev --data \"${vars.data}\""

  - name: "fit-default"
    help: "Fit the ranker of fast and default (needs en_core_web_sm)"
    script:
      - "python -m spacy lexsub fit fine-dev ls07-trial swords-dev coinco-dev:1500 --pipeline en_core_web_sm --set model.dtype=int8 --data \"${vars.data}\" --output ${vars.rankers}/bert-base-uncased.json --metrics metrics/fit-default.json"

  - name: "fit-accurate"
    help: "Fit the ranker of accurate"
    script:
      - "python -m spacy lexsub fit fine-dev ls07-trial swords-dev coinco-dev:300 --pipeline en_core_web_sm --set model.dtype=int8 --data \"${vars.data}\" --preset accurate --output ${vars.rankers}/roberta-large.json --metrics metrics/fit-accurate.json"

  - name: "fit-instant"
    help: "Fit the ranker of instant (needs en_core_web_sm)"
    script:
      - "python -m spacy lexsub fit fine-dev ls07-trial swords-dev coinco-dev:1500 --pipeline en_core_web_sm --preset instant --data \"${vars.data}\" --output ${vars.rankers}/instant.json --metrics metrics/fit-instant.json"

  - name: "fit-general"
    help: "Fit the rankers for other models, and for languages without a lexicon"
    script:
      - "python -m spacy lexsub fit --data \"${vars.data}\" --sample 200 --also-model FacebookAI/roberta-base --output ${vars.rankers}/general.json"
      - "python -m spacy lexsub fit --data \"${vars.data}\" --sample 200 --lang xx --model google-bert/bert-base-multilingual-cased --also-model google-bert/bert-base-uncased --output ${vars.rankers}/no-lexicon.json"

  - name: "label"
    help: "Label a corpus for a student, with accurate (needs en_core_web_sm)"
    script:
      - "python -m spacy lexsub annotate ${vars.corpus} assets/labels.jsonl --pipeline en_core_web_sm --preset accurate --top-k 16 --set verify=false --device ${vars.device}"

  - name: "train-student"
    help: "Train a student on those labels"
    script:
      - "python -m spacy lexsub distil assets/labels.jsonl ${vars.student} --tagger en_core_web_sm --device ${vars.device}"

  - name: "fit-student"
    help: "Fit a ranker for that student"
    script:
      - "python -m spacy lexsub fit fine-dev ls07-trial swords-dev coinco-dev:1500 --pipeline en_core_web_sm --preset instant --model ${vars.student} --data \"${vars.data}\" --output ${vars.student}/ranker.json --metrics metrics/fit-student.json"

  - name: "fit-levels"
    help: "Fit the order of simpler and harder words"
    script:
      - "python -m scripts.levels metrics/levels --data \"${vars.data}\" --sample 600 --set model.dtype=int8"

  - name: "time"
    help: "Time the presets on bert-base, and the probes, beside the baselines"
    script:
      - "python -m spacy lexsub benchmark ls07-trial --data \"${vars.data}\" --sample 40 --preset instant --preset fast --preset default --preset default:int8 --preset default:bfloat16 --neighbours 0 --neighbours 3 --device ${vars.device} --output metrics/benchmark.json"

  - name: "time-accurate"
    help: "Time accurate beside the baselines on its model"
    script:
      - "python -m spacy lexsub benchmark ls07-trial --data \"${vars.data}\" --sample 8 --preset accurate --preset accurate:int8 --exact-targets 2 --device ${vars.device} --output metrics/benchmark-accurate.json"

  - name: "trial"
    help: "Score the baselines and the probes on LS07 trial"
    script:
      - "python -m spacy lexsub evaluate ls07-trial --data \"${vars.data}\" --preset paper --model google-bert/bert-base-uncased --set method.neighbours=0 --output metrics/trial-probes_0.json"
      - "python -m spacy lexsub evaluate ls07-trial --data \"${vars.data}\" --preset paper --model google-bert/bert-base-uncased --set method.neighbours=3 --output metrics/trial-probes_3.json"
      - "python -m spacy lexsub evaluate ls07-trial --data \"${vars.data}\" --preset paper --model google-bert/bert-base-uncased --output metrics/trial-exact-bert-base-uncased.json"
      - "python -m spacy lexsub evaluate ls07-trial --data \"${vars.data}\" --preset paper --model google-bert/bert-base-uncased --set method.proposer=mask --set method.rank_by=proposal --output metrics/trial-fill_mask-bert-base-uncased.json"
      - "python -m scripts.experiments.agreement ls07-trial metrics/trial-exact-bert-base-uncased.predictions.json --data \"${vars.data}\""

  - name: "plot"
    help: "Plot accuracy against speed (needs the plots extra, and the figures of `fit`)"
    script:
      - "python -m scripts.experiments.plots metrics metrics/tradeoff.png"

  - name: "headline"
    help: "The paper's headline row: exact, on bert-large"
    script:
      - "python -m spacy lexsub evaluate ls07-test --data \"${vars.data}\" --config configs/paper.cfg --device ${vars.device} --sample ${vars.headline_ls07_items} --seeds ${vars.headline_seeds} --output metrics/paper-ls07.json"
      - "python -m spacy lexsub evaluate coinco-test --data \"${vars.data}\" --config configs/paper.cfg --device ${vars.device} --sample ${vars.headline_coinco_items} --seeds ${vars.headline_seeds} --output metrics/paper-coinco.json"

  - name: "experiments"
    help: "The paper's other rows and sweeps (needs the plots extra)"
    script:
      - "python -m scripts.experiments.reproduce metrics/reproduction --data \"${vars.data}\" --config ${vars.experiments_config} --device ${vars.device} --ls07 ${vars.experiments_ls07} --coinco-items ${vars.experiments_coinco_items} --seeds ${vars.experiments_seeds}"

  - name: "effect-classifiers"
    help: "Measure what augmentation does to classifiers of Banking77 (needs the effect extra)"
    script:
      - "python -m scripts.effect metrics/effect --learner linear --learner textcat --data \"${vars.data}\" --preset ${vars.preset} --set model.dtype=int8 --output metrics/effect-classifiers.json --seeds ${vars.effect_seeds} --reworded=${vars.reworded}"

  - name: "effect-ner"
    help: "Measure what augmentation does to a recogniser of WNUT's entities (needs the effect extra)"
    script:
      - "python -m scripts.effect metrics/effect --learner ner --data \"${vars.data}\" --preset ${vars.preset} --set model.dtype=int8 --output metrics/effect-ner.json --seeds ${vars.effect_seeds}"
