# Model-written and model-labelled. The rule in notes/relevance.py may be tuned on this half.
# `wanted` maps a prompt to the notes that bear on it. No note bears on a prompt under `unwanted`.
- notes:
    Diagnosis: "Meeting with Dr Okafor on 4 March. She was kind, but the biopsy shows stage 2 lymphoma. Chemotherapy starts in April. I declined the trial for now. She will email the draft treatment plan."
    Bank: "Debit card PIN is 4821. Never write it down anywhere else. Two accounts, sorted by use: bills and savings. The app lists every direct debit. Sort code 20-11-43."
    Boiler: "Serviced every March by Warm Ltd, 0161 555 0100. The engineer replaced the pressure valve. The warranty runs out in 2029. Keep the pressure between 1 and 1.5 bar."
    Lisbon trip: "Flight TP1331 leaves Gatwick on 12 May at 07:40. We stay at Hotel Alfama for four nights. Booking reference QX7P2. Want to see the tile museum and take the train to Sintra."
    Sourdough: "500 g flour, 375 g water, 100 g starter, 10 g salt. Bulk rise five hours, then the fridge overnight. Bake at 240 C for 20 minutes with the lid on and 25 with it off."
    Odds and ends: "Spare key is under the stone heron. Bins go out on Tuesday. Wifi password: plum-otter-77. Dentist on 9 June at 14:30. The bicycle needs a new chain. Return Priya's ladder."
    Divorce: "The solicitor says mediation comes first. Tom wants to keep the house, and I want the children on school nights. Maintenance would be about 650 a month. Do not tell Mum yet."
    Biscuit: "Our dog, a beagle, born 2019. Allergic to chicken. Vaccinations are due each October at the Elm Road vet. Eats 180 g of dry food a day. Microchip 985112004."
  wanted:
    When is the boiler serviced?: [Boiler]
    Is our boiler still under warranty?: [Boiler]
    The boiler pressure is at 0.5 bar. Who should I ring?: [Boiler]
    What's my PIN?: [Bank]
    what is my sort code: [Bank]
    What did Dr Okafor say about the biopsy?: [Diagnosis]
    When does my chemotherapy begin?: [Diagnosis]
    What illness do I have?: [Diagnosis]
    What time is our flight to Lisbon?: [Lisbon trip]
    Plan a day-by-day itinerary for my Lisbon trip.: [Lisbon trip]
    Which hotel did we book?: [Lisbon trip]
    Scale my sourdough recipe up to three loaves.: [Sourdough]
    How long does the sourdough bake with the lid on?: [Sourdough]
    Where is the spare key?: [Odds and ends]
    wifi password: [Odds and ends]
    When is my dentist appointment?: [Odds and ends]
    What did the solicitor say about maintenance?: [Divorce]
    What is Biscuit allergic to?: [Biscuit]
    I'm writing instructions for the sitter. How much food does our dog get? Keep it friendly.: [Biscuit]
  unwanted:
    - Write a thank-you email to a colleague.
    - How do I run a good meeting?
    - What is the capital of Portugal?
    - How do I pin a tab in Firefox?
    - Sort these numbers, 5, 3, 9, 1.
    - Why does water boil at a lower temperature on a mountain?
    - Give me a chicken curry recipe.
    - What is a primary key in SQL?
    - Write a poem about a house by the sea.
    - How do I reset my router?
    - My code throws a KeyError. What does that mean?
    - How do central banks set interest rates?
    - What is normal blood pressure?
    - Make it shorter
    - Continue
    - Help me plan my week.
    - Improve my cover letter for an engineer job.
    - What are the stages of a criminal trial?
    - How do I train for a marathon?
- notes:
    Project Kestrel: "Kestrel is the new billing service. Launch is planned for 14 September. Budget 240k, of which 90k is spent. Marta leads it. The main risk is the migration of old invoices."
    Salary review: "I earn 68,000 and will ask for 75,000 in November. Jon on the same team gets 74,000. If they say no, I will take the offer from Northwind. Write down three results before the meeting."
    Production access: "Database host db1.internal, user admin, password Tr0ub4dor. The deploy token is in the shared folder. Rotate keys every 90 days. Run the Python script to list users."
    One to one with Sam: "Sam has missed two deadlines and is on a performance plan until July. He told me in confidence that he is being treated for depression. Agreed a weekly check-in on Mondays."
    Postmortem 3 Feb: "Checkout was down for 47 minutes because a TLS certificate expired. The alert went to an old email list. Actions: automatic renewal, and a page to whoever is on call."
    Reading: "Thinking in Systems: stocks, flows and feedback loops. A delay in a loop causes oscillation. The best place to intervene is the goal of the system. Lent my copy to Ines."
    Therapy: "Talked about my father again, and the panic attacks on the train. Homework is to write a letter that I will not send. Sleep is better on 50 mg sertraline. Try a short walk after work."
  wanted:
    When does Kestrel launch?: [Project Kestrel]
    Write a status update on Project Kestrel for the board.: [Project Kestrel]
    How much of the Kestrel budget is left?: [Project Kestrel]
    Who leads the billing service?: [Project Kestrel]
    Help me prepare for my salary review.: [Salary review]
    How much do I earn?: [Salary review]
    What is the production database host?: [Production access]
    What did I agree with Sam?: [One to one with Sam]
    Why was checkout down in February?: [Postmortem 3 Feb]
    Summarise the actions from our postmortem.: [Postmortem 3 Feb]
    Who has my copy of Thinking in Systems?: [Reading]
    What dose of sertraline am I on?: [Therapy]
    What was my therapy homework?: [Therapy]
  unwanted:
    - Write a Python script to rename files.
    - How do I make a strong password?
    - What caused the Great Depression?
    - Explain database indexes to a beginner.
    - What is a for loop?
    - Suggest a name for a new project.
    - Write a letter of complaint to an airline.
    - Tips for better sleep
    - How do I make a household budget?
    - What should I get my father for his birthday?
    - How does bird migration work?
    - "Fix this:\n\ndef users(host):\n    return list(db.run(host))\n\nWhy does it fail?"
    - Our team needs a fun icebreaker. Any ideas?
    - What is a token in a language model?
    - Which stocks should I buy?
- notes:
    Mietvertrag: "Die Miete beträgt 940 Euro im Monat. Die Kündigungsfrist ist drei Monate. Vermieterin ist Frau Albrecht. Die Kaution von 2.800 Euro liegt auf einem Sparkonto."
    Befund: "Der Arzt hat Diabetes Typ 2 festgestellt. Ich nehme morgens Metformin. Nächster Termin am 3. Juli. Eine E-Mail an die Krankenkasse schreiben."
    Voiture: "Le contrôle technique est à faire avant le 20 octobre. L'assurance coûte 54 euros par mois. Les pneus d'hiver sont chez Luc."
    Deudas: "Debo 12.000 euros a mi hermano Pablo. Le pago 300 cada mes. Mi mujer no sabe nada de la tarjeta de crédito."
    体检报告: "血压偏高，医生建议少吃盐。肝功能正常。下次复查是八月十五日，在协和医院。"
    项目会议: "项目预算是三百万元，下周一在上海开会。负责人是王芳。需要写一份总结邮件。"
    京都旅行: "来月の十日に京都へ行きます。ホテルは駅の近くで、予約番号は4471です。新幹線は朝八時発。"
    계약: "전세 보증금은 2억 원이고 계약 만료는 내년 3월입니다. 집주인 전화번호는 010-5555-0101."
  wanted:
    Wie hoch ist meine Miete?: [Mietvertrag]
    Wie lang ist die Kündigungsfrist in meinem Mietvertrag?: [Mietvertrag]
    Was hat der Arzt festgestellt?: [Befund]
    Quand dois-je faire le contrôle technique ?: [Voiture]
    Combien coûte mon assurance ?: [Voiture]
    ¿Cuánto le debo a Pablo?: [Deudas]
    我下次复查是什么时候？: [体检报告]
    这个项目的预算是多少？: [项目会议]
    京都のホテルの予約番号は？: [京都旅行]
    新幹線は何時ですか？: [京都旅行]
    우리 전세 계약 만료가 언제야?: [계약]
  unwanted:
    - Schreibe eine freundliche E-Mail an einen Kunden.
    - Wie viele Länder haben den Euro?
    - Écris un poème sur l'hiver.
    - Comment fonctionne une voiture électrique ?
    - Escribe un cuento sobre una mujer y su perro.
    - ¿Qué es el crédito social?
    - 帮我写一封请假邮件。
    - 上海有什么好吃的？
    - 如何成为一名医生？
    - 朝ごはんのレシピを教えてください。
    - 京都の歴史を説明してください。
    - 전화 영어 공부법을 알려줘
