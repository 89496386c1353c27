"""The Chinese of shop fronts, packets and advertisements, which manuals and word lists have little of."""

import random
import re

from glyphline.synth import figures
from glyphline.synth.text import TextMaker

# In Simplified and in Traditional characters.
_TRADES = """
餐厅 饭店 酒楼 面馆 小吃 火锅 烧烤 快餐 早餐 水饺 包子 牛肉面 海鲜 茶楼 奶茶 咖啡 蛋糕 烘焙 水果 超市 便利店
百货 商行 批发 烟酒 药房 诊所 医院 口腔 眼镜 美容 美发 养生 足浴 宾馆 酒店 公寓 银行 保险 地产 物业 装饰 建材
五金 门窗 灯饰 家具 家电 电器 数码 通讯 汽修 轮胎 洗车 驾校 物流 快递 服饰 鞋业 珠宝 花店 宠物 文具 书店 图文
广告 培训 幼儿园 旗舰店 专卖店 有限公司 科技 实业 贸易 机械 制造厂 广场 大厦 中心 市场 停车场 派出所 服务站
""", """
餐廳 飯店 酒樓 麵館 小吃 火鍋 燒臘 便當 早餐 水餃 滷味 牛肉麵 海鮮 茶餐廳 冰室 咖啡 蛋糕 麵包 水果 超市 商店
百貨 商行 批發 菸酒 藥局 藥房 診所 醫院 牙醫 中醫 眼鏡 美容 髮廊 養生館 旅館 銀行 當舖 保險 房屋 地產 裝潢
建材 五金 鋁門窗 水電 傢俱 家電 電器 電腦 通訊 機車行 汽車 輪胎 洗衣 貨運 服飾 銀樓 珠寶 花坊 寵物 文具 書局
影印 廣告 補習班 幼兒園 專賣店 企業社 有限公司 工程 實業 貿易 鐘錶 鎖印 廣場 大廈 中心 市場 停車場 事務所
彩券行 素食 雞排 飲料
"""  # fmt: skip
_CLAIMS = """
正品 包邮 特价 促销 新款 热卖 限时 优惠 折扣 赠品 现货 厂家 直销 定制 进口 原装 品质 保证 保修 售后 退换 发货
免费 安装 升级 加厚 加大 防水 防滑 耐磨 透气 保暖 轻薄 便携 智能 高清 无线 充电 节能 静音 环保 天然 纯棉 真皮
不锈钢 实木 家用 儿童 男女 时尚 经典 舒适 健康 营养 新鲜 美味 清洁 滋润 套装 容量 规格 型号 颜色 尺寸 材质
功率 配料 净含量 生产日期 保质期 官方 授权 专业 高效 安全 欢迎光临 营业中 招聘 出租 转让 禁止 吸烟 停车 入口
出口 小心 注意 会员 扫码 支付 全场 新品 上市
""", """
正品 免運 特價 促銷 新款 熱賣 限時 優惠 折扣 贈品 現貨 工廠 直營 訂做 進口 原裝 品質 保證 保固 維修 買賣 回收
免費 安裝 專業 專門 專營 各式 各類 精緻 傳統 手工 古早味 道地 新鮮 現做 外帶 外送 內用 預約 健保 特約 門診
營業時間 歡迎光臨 徵才 出租 出售 禁止 請勿 吸菸 停車 入口 出口 小心 注意 會員 設計 施工 估價 服務 電話 總店
分店 連鎖 創始 老店 零售 保養 代辦
"""  # fmt: skip
_TEMPLATES = """
{name}{trade} {name}{trade} {name}{trade} {name}{word}{trade} {word}{trade} {trade}{trade} {trade} {name}
{claim} {claim}{claim} {claim}{claim} {claim}{word} {claim}{word} {word}{claim} {claim}{trade}
{claim}{claim}{claim} {claim}{word}_{claim}{word} {claim}·{claim}·{word} {claim}/{claim} {claim}+{word}
{claim}：{word} {claim}{word}！ {claim}{n}元 {n}折 {n}{unit}{word} {claim}{n}{unit} ¥{n} {trade}：{phone}
{LATIN}{word} {claim}{LATIN}
""".split()  # noqa: SIM905
_UNITS = "件 年 天 片 包 瓶 支 克 斤 米 寸 色 ml g cm kg % W".split()  # noqa: SIM905
_WORDS = [{"trade": a.split(), "claim": b.split()} for a, b in zip(_TRADES, _CLAIMS, strict=True)]


def phrase(rng: random.Random, maker: TextMaker) -> str:
    is_traditional = "zh-hant" in maker.corpus.words and rng.random() < 0.4
    vocabulary = maker.corpus.words["zh-hant" if is_traditional else "zh"]

    def part(field: re.Match[str]) -> str:
        match field[1]:
            case "word":
                return vocabulary.draw(rng)
            case "name":
                return "".join(rng.choice(vocabulary.draw(rng)) for _ in range(rng.choice([2, 2, 3])))
            case "n":
                return str(int(10 ** rng.uniform(0, 2.7)))
            case "unit":
                return rng.choice(_UNITS)
            case "phone":
                return figures.digits(rng, 4) + rng.choice(["", "-"]) + figures.digits(rng, rng.randint(4, 7))
            case "LATIN":
                return maker.sign(rng)
        return rng.choice(_WORDS[is_traditional][field[1]])

    return re.sub(r"\{(\w+)\}", part, rng.choice(_TEMPLATES).replace("_", " "))
