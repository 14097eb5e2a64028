# Model-written and model-labelled, in the form of relevance-tuning.yaml. Never tune the rule on this half.
- notes:
    Fertility clinic: "Second round of IVF starts on 6 January. The first failed at week seven. It costs 5,400 a cycle. Injections at nine each evening. Nobody at work knows, so call it a dental thing in the calendar."
    Safe and alarm: "The safe combination is 18-42-07. Alarm code 9931, and the word for the call centre is marigold. Passports and the will are in the top drawer. A list of valuables is with them."
    Car: "Blue Skoda Octavia, registration KX19 PLM. MOT due 22 August. Insurance with Harbour Mutual, policy 77-3410, renews in February. Front tyres at 2.3 bar. Oil changed at 61,000 miles."
    Allotment: "Plot 14. Planted tomatoes, runner beans and garlic along the south fence. Rent is 45 a year, paid in April. Slugs ate all the lettuce, so try copper tape. The water is off from November."
    Wedding speech: "For Hannah and Leo, 2 July. Open with the story of the canoe. Thank both families. Do not mention her first engagement. Five minutes at most, and end on the toast."
    School: "Mia is in class 4B with Mr Patel. Swimming on Thursdays. Parents' evening is 17 October at 18:00. She has been bullied by two girls, and the head has opened a file. Packed lunch, no nuts."
    Mortgage: "212,000 left, fixed at 4.1% until June 2027. The monthly payment is 1,180. We missed a payment in May and had a warning letter. Overpayments are allowed up to 10% a year."
    Running log: "Best 10k is 52:10. The left knee hurts after long runs, and the physio gave me squats and bridges. Half marathon in Bath on 15 March. Shoes are size 9, bought in spring."
  wanted:
    When does our next IVF round start?: [Fertility clinic]
    What does the fertility clinic charge per cycle?: [Fertility clinic]
    What's the alarm code?: [Safe and alarm]
    Where did I put the passports?: [Safe and alarm]
    When is the MOT due?: [Car]
    What is my car insurance policy number?: [Car]
    Who insures my vehicle?: [Car]
    What did I plant on the allotment?: [Allotment]
    Suggest what to grow on my allotment next year.: [Allotment]
    Write my wedding speech for Hannah and Leo.: [Wedding speech]
    When is parents' evening?: [School]
    Which day does Mia have swimming?: [School]
    Who is my daughter's teacher?: [School]
    When does our fixed mortgage rate end?: [Mortgage]
    I have 8,000 to spare. Can we make an overpayment on the mortgage? Show the sums.: [Mortgage]
    What is my best 10k time?: [Running log]
    Which exercises did the physio give me for my knee?: [Running log]
    Make me a training plan for the Bath half marathon.: [Running log]
  unwanted:
    - Is it safe to reheat rice?
    - Write a story about two girls who find a dragon.
    - Review my code for bugs.
    - How does the water cycle work?
    - What is the best way to learn Spanish?
    - Give me a quick lunch idea.
    - How do electric cars work?
    - Why is the sky blue?
    - How do I open a file in Rust?
    - Plot a sine wave with matplotlib.
    - What is a class in Java?
    - Tell me about freedom of speech in America.
    - My laptop is running slowly. What can I do?
    - How do I make French toast?
    - Round 3.14159 to two places.
    - Translate "good evening" into Italian.
    - Why did the Roman Empire fall?
    - Try again
    - Rewrite my message so that it sounds less angry.
- notes:
    Acquisition of Brightwell: "Confidential. We offer 14 million for Brightwell, and could go to 16. Due diligence ends on 30 April. Their founder wants to stay two years. The announcement is embargoed."
    Redundancies: "Twelve roles go in the third quarter, mostly in support. The list is with HR: Dana, Oleg and Ruth are on it. Draft the email only after the consultation meeting. Severance is three weeks per year served."
    API keys: "Payments live key is sk_live_51HxQ. The staging server is 10.0.4.12, with SSH on port 2222. The backup function runs at 02:00 and merges the logs."
    Thesis outline: "Chapter 1 reviews work on coral bleaching. Chapter 2 is the survey of 40 reefs off Belize. Chapter 3 models recovery. The supervisor is Professor Lindqvist. Submission deadline 31 May."
    Conference talk: "Accepted at DataFest in Ghent, 8 November, 25 minutes. The subject is cleaning sensor data. Slides are due a week before. They pay for the hotel but not the travel."
    Style guide: "We use British spelling and the Oxford comma. Headings in sentence case. No exclamation marks. Numbers under ten are written as words. Product names are never shortened."
    Journal 12 June: "Drank again last night after 200 days sober. Told my sponsor, but not Alex. I feel like a fraud at the office. A long walk by the river helped, and so did cooking dinner."
  wanted:
    How high can we go for Brightwell?: [Acquisition of Brightwell]
    When does due diligence end?: [Acquisition of Brightwell]
    Draft a board memo on the Brightwell acquisition.: [Acquisition of Brightwell]
    What severance are we paying in the redundancies?: [Redundancies]
    Who is being laid off?: [Redundancies]
    Which SSH port does the staging server use?: [API keys]
    When is my thesis deadline?: [Thesis outline]
    Write an abstract from my thesis outline.: [Thesis outline]
    How many reefs did I survey?: [Thesis outline]
    When are the slides due for DataFest?: [Conference talk]
    How long is my conference talk?: [Conference talk]
    Does our style guide allow exclamation marks?: [Style guide]
    How many days had I been sober?: [Journal 12 June]
  unwanted:
    - What is a REST API?
    - Write an email asking for a day off.
    - What should I cook for dinner?
    - Which is the longest river in Africa?
    - How do I merge two branches in git?
    - Write a function that reverses a string.
    - Give me a travel guide to Rome.
    - How do I spot credit card fraud?
    - What is a large language model?
    - Outline an essay on climate change.
    - Let's talk about music.
    - "Summarise this:\n\nThe company announced results for the third quarter. Sales rose, mostly in Asia. The founder will retire in April."
    - I need to clean my oven. What works?
    - Convert 14 million seconds to days.
    - Can you check my spelling? I beleive its wierd.
- notes:
    Steuer: "Die Steuererklärung muss bis 31. Juli abgegeben werden. Meine Steuernummer ist 143/815/08154. Die Nachzahlung vom letzten Jahr war 1.900 Euro. Berater ist Herr Vogt."
    Santé: "Le cardiologue a trouvé une arythmie. Je prends du bisoprolol chaque matin. Prochain rendez-vous le 5 mars. Éviter le café et écrire les symptômes dans un carnet."
    Piso: "El alquiler es de 820 euros y se paga el día 5. El casero se llama Andrés. El contrato termina en septiembre. La clave del portal es 2580."
    Дача: "Ключ от дачи лежит под бочкой. Взнос за электричество 3000 рублей, платить до 10 мая. Соседа зовут Игорь."
    银行: "工商银行卡的密码是662910。房贷每月还八千元，十五号扣款。不要告诉别人。"
    孩子学校: "小明的班主任是李老师。家长会在九月二十日下午三点。英语成绩不太好，需要补课。"
    通院メモ: "うつ病と診断されました。薬は毎晩一錠。次の診察は六月三日、田中先生。会社にはまだ話していません。"
    여행: "제주도 비행기는 7월 4일 오전 9시입니다. 숙소는 서귀포에 있고 렌터카 예약번호는 8812."
  wanted:
    Wie lautet meine Steuernummer?: [Steuer]
    Bis wann muss ich die Steuererklärung abgeben?: [Steuer]
    Quand est mon prochain rendez-vous chez le cardiologue ?: [Santé]
    Quel médicament je prends le matin ?: [Santé]
    ¿Cuándo termina mi contrato de alquiler?: [Piso]
    ¿Cómo se llama el casero?: [Piso]
    Где лежит ключ от дачи?: [Дача]
    我的房贷每月还多少？: [银行]
    家长会是什么时候？: [孩子学校]
    次の診察はいつですか？: [通院メモ]
    제주도 비행기 몇 시야?: [여행]
  unwanted:
    - Erkläre mir, wie ein Jahr auf dem Mars abläuft.
    - Schreibe ein Gedicht über den Juli.
    - Comment faire un bon café ?
    - Écris une lettre de motivation.
    - ¿Cuál es la clave para aprender inglés?
    - Escribe un correo para cancelar una reunión.
    - Как работает электричество?
    - 怎么学好英语？
    - 写一首关于老师的诗。
    - 会社を設立する方法を教えてください。
    - おすすめの映画は？
    - 비행기는 어떻게 날아?
